//! JavaScript and TypeScript, through oxc's parser.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    self, ArrowFunctionBody, AssignmentOperator, BinaryOperator, BindingPattern, ChainElement, Expression,
    ForStatementLeft, ImportDeclarationSpecifier, LogicalOperator, MemberExpression, ObjectPropertyKind,
    Statement, UnaryOperator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::lowering::{Descent, Lower};
use super::recovery::Parsed;
use super::tree::Node;

/// More stack than oxc and this lowering use for a byte of source, however it nests.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 8192 } else { 2048 };
/// The limits on nesting always leave this much of the stack that a call is judged on.
const SPARE_STACK: usize = 1 << 20;

pub fn parse(source: &str) -> Parsed {
    // oxc recurses without a limit. Only the pages that it touches are ever backed by memory.
    let stack = (1 << 18) + source.len() * STACK_PER_BYTE;
    let parse_any_dialect = || {
        // The dialect that gets furthest is the likeliest.
        let mut furthest = 0..0;
        for kind in [SourceType::ts(), SourceType::tsx(), SourceType::cjs()] {
            match parse_as(source, kind) {
                Ok(tree) => return Parsed { tree: Some(tree), error: None },
                Err(error) if error.start >= furthest.start => furthest = error,
                Err(_) => {}
            }
        }
        Parsed { tree: None, error: Some(furthest) }
    };
    // Finding out how much stack is left takes longer than parsing one line does.
    if stack <= SPARE_STACK {
        parse_any_dialect()
    } else {
        stacker::maybe_grow(stack, stack, parse_any_dialect)
    }
}

/// Returns the tree, or the place at which the parser gave up.
fn parse_as(source: &str, kind: SourceType) -> Result<Node, Range<usize>> {
    let allocator = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        allow_v8_intrinsics: true,
        preserve_parens: false,
        ..Default::default()
    };
    let parsed = Parser::new(&allocator, source, kind).with_options(options).parse();
    if !parsed.panicked {
        return Ok(Lowering::default().block(&parsed.program.body));
    }
    let labels = parsed.diagnostics.last().into_iter().flat_map(|error| error.labels.iter());
    let Some(label) = labels.max_by_key(|label| label.offset()) else {
        return Err(source.len()..source.len());
    };
    let start = label.offset() as usize;
    // A missing semicolon is marked between two tokens, and the second is the one at fault.
    let rest = source.get(start..).unwrap_or_default().trim_start();
    let next = source.len() - rest.len() + rest.chars().next().map_or(0, char::len_utf8);
    Err(start..next.max(start + label.len() as usize))
}

#[derive(Default)]
struct Lowering {
    descent: Descent,
}

impl Lower for Lowering {
    fn descent(&mut self) -> &mut Descent {
        &mut self.descent
    }
}

impl<'a> Visit<'a> for Lowering {
    fn visit_statement(&mut self, it: &Statement<'a>) {
        let node = self.nested(|this| this.statement(it)).maybe();
        self.descent.children.push(node);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        let node = self.node(it);
        self.descent.children.push(node);
    }

    fn visit_variable_declarator(&mut self, it: &ast::VariableDeclarator<'a>) {
        let node = self.pattern(&it.id).assign(self.optional(it.init.as_ref()), true);
        self.descent.children.push(node);
    }

    fn visit_declaration(&mut self, it: &ast::Declaration<'a>) {
        match it {
            ast::Declaration::FunctionDeclaration(function) => {
                let name = function.id.as_ref().map_or("", |id| id.name.as_str());
                let node = Node::name(name).assign(self.function(function, false), true);
                self.descent.children.push(node);
            }
            _ => walk::walk_declaration(self, it),
        }
    }

    fn visit_method_definition(&mut self, it: &ast::MethodDefinition<'a>) {
        let node = Node::field(&it.key.static_name().unwrap_or_default())
            .assign(self.function(&it.value, true), false);
        self.descent.children.push(node);
    }
}

impl Lowering {
    /// Imports and function declarations are hoisted.
    fn block(&mut self, body: &[Statement]) -> Node {
        let mut body: Vec<_> = body.iter().collect();
        body.sort_by_key(|it| {
            !matches!(it, Statement::ImportDeclaration(_) | Statement::FunctionDeclaration(_))
        });
        Node::Block(body.into_iter().map(|it| self.inner(it)).collect())
    }

    fn inner(&mut self, statement: &Statement) -> Node {
        self.nested(|this| this.statement(statement))
    }

    fn node(&mut self, expression: &Expression) -> Node {
        self.nested(|this| this.expression(expression.get_inner_expression()))
    }

    fn optional(&mut self, expression: Option<&Expression>) -> Node {
        expression.map_or(Node::text(""), |expression| self.node(expression))
    }

    fn statement(&mut self, statement: &Statement) -> Node {
        match statement {
            Statement::ExpressionStatement(it) => self.node(&it.expression),
            Statement::BlockStatement(it) => self.block(&it.body),
            Statement::ImportDeclaration(it) => import(it),
            Statement::ExportAllDeclaration(it) => require(&it.source.value),
            Statement::ExportDefaultDeclaration(it) => self.default_export(it, statement),
            Statement::ReturnStatement(it) => Node::Return(self.optional(it.argument.as_ref()).into()),
            Statement::ContinueStatement(_) | Statement::BreakStatement(_) => Node::Jump,
            Statement::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map_or(Node::NOTHING, |it| self.inner(it));
                Node::branch(self.node(&it.test), self.inner(&it.consequent), otherwise)
            }
            Statement::ForOfStatement(it) => {
                let target = match &it.left {
                    ForStatementLeft::VariableDeclaration(it) => {
                        it.declarations.first().map(|it| self.pattern(&it.id))
                    }
                    ForStatementLeft::AssignmentTargetIdentifier(it) => Some(Node::name(&it.name)),
                    _ => None,
                };
                Node::each(target.unwrap_or(Node::NOTHING), self.node(&it.right), self.inner(&it.body))
            }
            Statement::TryStatement(it) => {
                let mut nodes = vec![self.block(&it.block.body)];
                nodes.extend(it.handler.iter().map(|it| self.block(&it.body.body).maybe()));
                nodes.extend(it.finalizer.iter().map(|it| self.block(&it.body)));
                Node::Block(nodes)
            }
            Statement::ForStatement(it) => {
                // The update comes first, so that the counter is not taken for its first value.
                let mut nodes =
                    self.children(|this| it.init.iter().for_each(|it| this.visit_for_statement_init(it)));
                nodes.extend([self.optional(it.test.as_ref()), self.optional(it.update.as_ref())]);
                nodes.push(self.inner(&it.body).maybe());
                Node::Block(nodes)
            }
            _ => Node::Block(self.children(|this| walk::walk_statement(this, statement))),
        }
    }

    /// Lowers `export default` as an assignment to `module.exports`.
    fn default_export(&mut self, it: &ast::ExportDefaultDeclaration, statement: &Statement) -> Node {
        let mut nodes = Vec::new();
        let value = match (&it.declaration, it.declaration.as_expression()) {
            (_, Some(expression)) => self.node(expression),
            (ast::ExportDefaultDeclarationKind::FunctionDeclaration(function), _) => {
                let name = Node::name(function.id.as_ref().map_or("default", |id| id.name.as_str()));
                nodes.push(name.clone().assign(self.function(function, false), true));
                name
            }
            _ => return Node::Block(self.children(|this| walk::walk_statement(this, statement))),
        };
        nodes.push(Node::name("module").member("exports").assign(value, false));
        Node::Block(nodes)
    }

    fn pattern(&mut self, pattern: &BindingPattern) -> Node {
        self.nested(|this| match pattern {
            BindingPattern::BindingIdentifier(it) => Node::name(&it.name),
            BindingPattern::AssignmentPattern(it) => this.pattern(&it.left),
            BindingPattern::ObjectPattern(it) => Node::Record(
                it.properties.iter().map(|it| (this.key(&it.key), this.pattern(&it.value))).collect(),
            ),
            BindingPattern::ArrayPattern(it) => Node::List(
                it.elements
                    .iter()
                    .map(|it| it.as_ref().map_or(Node::NOTHING, |it| this.pattern(it)))
                    .collect(),
            ),
        })
    }

    fn key(&mut self, key: &ast::PropertyKey) -> Node {
        key.static_name().map_or_else(|| self.optional(key.as_expression()), |name| Node::text(&name))
    }

    fn parameters(&mut self, parameters: &ast::FormalParameters) -> Vec<(Node, Option<Node>)> {
        let lower = |it: &ast::FormalParameter| {
            (self.pattern(&it.pattern), it.initializer.as_ref().map(|it| self.node(it)))
        };
        let mut lowered: Vec<_> = parameters.items.iter().map(lower).collect();
        lowered.extend(
            parameters.rest.iter().map(|it| (Node::Spread(self.pattern(&it.rest.argument).into()), None)),
        );
        lowered
    }

    fn function(&mut self, it: &ast::Function, method: bool) -> Node {
        let body = it.body.as_ref().map_or(Node::NOTHING, |body| self.block(&body.statements));
        Node::function(self.parameters(&it.params), body, method)
    }

    fn expression(&mut self, expression: &Expression) -> Node {
        if let Some(member) = expression.as_member_expression() {
            return self.member(member);
        }
        match expression {
            Expression::StringLiteral(it) => Node::text(&it.value),
            Expression::NumericLiteral(it) => Node::Text(it.value.to_string()),
            Expression::BooleanLiteral(it) => Node::Text(it.value.to_string()),
            Expression::NullLiteral(_) => Node::text(""),
            Expression::RegExpLiteral(it) => {
                Node::library("RegExp", vec![Node::text(&it.regex.pattern.text)])
            }
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::TaggedTemplateExpression(it) => {
                self.node(&it.tag).call(vec![self.template(&it.quasi)])
            }
            Expression::ImportMeta(_) => Node::Library("import.meta".into()),
            Expression::Identifier(it) => Node::name(&it.name),
            Expression::CallExpression(it) => self.call(&it.callee, &it.arguments),
            Expression::NewExpression(it) => self.call(&it.callee, &it.arguments),
            Expression::ImportExpression(it) => Node::library("require", vec![self.node(&it.source)]),
            Expression::AwaitExpression(it) => self.node(&it.argument),
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(it) => self.call(&it.callee, &it.arguments),
                ChainElement::TSNonNullExpression(it) => self.node(&it.expression),
                other => other.as_member_expression().map_or(Node::UNKNOWN, |member| self.member(member)),
            },
            Expression::ArrayExpression(it) => {
                Node::List(it.elements.iter().map(|it| self.element(it)).collect())
            }
            Expression::ObjectExpression(it) => {
                Node::Record(it.properties.iter().map(|it| self.property(it)).collect())
            }
            Expression::FunctionExpression(it) => self.function(it, false),
            Expression::ArrowFunctionExpression(it) => {
                let body = match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => self.block(&body.statements),
                    body => Node::Return(self.optional(body.as_expression()).into()),
                };
                Node::function(self.parameters(&it.params), body, false)
            }
            Expression::AssignmentExpression(it) => self.assignment(it),
            Expression::UpdateExpression(it) => {
                Node::name(it.argument.get_identifier_name().unwrap_or_default()).assign(Node::UNKNOWN, false)
            }
            Expression::ConditionalExpression(it) => {
                Node::branch(self.node(&it.test), self.node(&it.consequent), self.node(&it.alternate))
            }
            Expression::LogicalExpression(it) => {
                let name = if it.operator == LogicalOperator::And { "and" } else { "or" };
                Node::operator(name, vec![self.node(&it.left), self.node(&it.right)])
            }
            Expression::BinaryExpression(it) => self.binary(it),
            Expression::UnaryExpression(it) => {
                let name = match it.operator {
                    UnaryOperator::LogicalNot => "not",
                    UnaryOperator::UnaryNegation => "negate",
                    _ => "compare",
                };
                Node::operator(name, vec![self.node(&it.argument)])
            }
            Expression::SequenceExpression(it) => {
                Node::Block(it.expressions.iter().map(|it| self.node(it)).collect())
            }
            _ => Node::Opaque(self.children(|this| walk::walk_expression(this, expression))),
        }
    }

    fn member(&mut self, member: &MemberExpression) -> Node {
        match (member, member.static_property_name()) {
            (MemberExpression::ComputedMemberExpression(it), _) => {
                self.node(&it.object).index(self.node(&it.expression))
            }
            (_, Some(name)) if matches!(member.object(), Expression::ThisExpression(_)) => Node::field(name),
            (_, name) => self.node(member.object()).member(name.unwrap_or_default()),
        }
    }

    fn call(&mut self, callee: &Expression, arguments: &[ast::Argument]) -> Node {
        let lower = |argument: &ast::Argument| match argument {
            ast::Argument::SpreadElement(it) => Node::Spread(self.node(&it.argument).into()),
            _ => self.optional(argument.as_expression()),
        };
        let arguments = arguments.iter().map(lower).collect();
        self.node(callee).call(arguments)
    }

    fn element(&mut self, element: &ast::ArrayExpressionElement) -> Node {
        match element {
            ast::ArrayExpressionElement::SpreadElement(it) => Node::Spread(self.node(&it.argument).into()),
            _ => self.optional(element.as_expression()),
        }
    }

    fn property(&mut self, property: &ObjectPropertyKind) -> (Node, Node) {
        match property {
            ObjectPropertyKind::ObjectProperty(it) => (self.key(&it.key), self.node(&it.value)),
            ObjectPropertyKind::SpreadProperty(it) => (Node::text(""), self.node(&it.argument)),
        }
    }

    fn template(&mut self, template: &ast::TemplateLiteral) -> Node {
        let mut pieces = Vec::new();
        for (index, quasi) in template.quasis.iter().enumerate() {
            pieces.push(Node::text(quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw)));
            pieces.extend(template.expressions.get(index).map(|it| self.node(it)));
        }
        Node::Join(pieces)
    }

    fn assignment(&mut self, it: &ast::AssignmentExpression) -> Node {
        let target = match it.left.as_member_expression() {
            Some(member) => self.member(member),
            None => Node::name(it.left.get_identifier_name().unwrap_or_default()),
        };
        let value = match it.operator {
            AssignmentOperator::Assign => self.node(&it.right),
            AssignmentOperator::Addition if matches!(target, Node::Name(_)) => {
                Node::operator("add", vec![target.clone(), self.node(&it.right)])
            }
            _ => Node::Opaque(vec![self.node(&it.right)]),
        };
        target.assign(value, false)
    }

    fn binary(&mut self, it: &ast::BinaryExpression) -> Node {
        let operands = vec![self.node(&it.left), self.node(&it.right)];
        match it.operator {
            BinaryOperator::Addition => Node::operator("add", operands),
            BinaryOperator::BitwiseOR => Node::operator("bit_or", operands),
            BinaryOperator::Equality | BinaryOperator::StrictEquality => Node::operator("equals", operands),
            BinaryOperator::Inequality | BinaryOperator::StrictInequality => {
                Node::operator("not", vec![Node::operator("equals", operands)])
            }
            _ => Node::operator("compare", operands),
        }
    }
}

fn import(it: &ast::ImportDeclaration) -> Node {
    let module = require(&it.source.value);
    let bind = |specifier: &ImportDeclarationSpecifier| {
        let value = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => module.clone().member(&it.imported.name()),
            _ => module.clone(),
        };
        Node::name(&specifier.local().name).assign(value, true)
    };
    let bindings: Vec<Node> = it.specifiers.iter().flatten().map(bind).collect();
    if bindings.is_empty() { module } else { Node::Block(bindings) }
}

fn require(module: &str) -> Node {
    Node::library("require", vec![Node::text(module)])
}
