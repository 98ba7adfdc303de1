//! Python, through ruff's parser.

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Operator, PySourceType, Stmt, UnaryOp};

use super::lowering::{Descent, Lower};
use super::recovery::Parsed;
use super::tree::Node;

/// Parses Python. The parser recovers from errors, so there is always a tree.
pub fn parse(source: &str) -> Parsed {
    let parsed = ruff_python_parser::parse_unchecked_source(source, PySourceType::Python);
    let mut lowering = Lowering::default();
    let tree = lowering.block(parsed.suite());
    let error = parsed.errors().first().map(|error| error.location.into());
    if lowering.descent.too_deep {
        // Dropping it would recurse as deeply as it nests.
        std::mem::forget(parsed);
    }
    Parsed { tree: Some(tree), error }
}

#[derive(Default)]
struct Lowering {
    descent: Descent,
    /// Names that some function has declared `global`.
    globals: std::collections::BTreeSet<String>,
    /// In a context manager, which yields one value rather than a series.
    yields_once: bool,
}

impl Lower for Lowering {
    fn descent(&mut self) -> &mut Descent {
        &mut self.descent
    }
}

impl<'a> Visitor<'a> for Lowering {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let node = self.nested(|this| this.statement(statement));
        self.descent.children.push(node);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let node = self.node(expression);
        self.descent.children.push(node);
    }

    fn visit_body(&mut self, body: &'a [Stmt]) {
        let node = self.block(body).maybe();
        self.descent.children.push(node);
    }
}

impl Lowering {
    fn block(&mut self, body: &[Stmt]) -> Node {
        Node::Block(body.iter().map(|statement| self.nested(|this| this.statement(statement))).collect())
    }

    fn node(&mut self, expression: &Expr) -> Node {
        self.nested(|this| this.expression(expression))
    }

    fn nodes(&mut self, expressions: &[Expr]) -> Vec<Node> {
        expressions.iter().map(|expression| self.node(expression)).collect()
    }

    fn optional(&mut self, expression: Option<&Expr>) -> Node {
        expression.map_or(Node::text(""), |expression| self.node(expression))
    }

    fn statement(&mut self, statement: &Stmt) -> Node {
        match statement {
            Stmt::Expr(it) => self.node(&it.value),
            Stmt::Import(it) => {
                Node::Block(it.names.iter().flat_map(|alias| [load(&alias.name, 0), import(alias)]).collect())
            }
            Stmt::ImportFrom(it) => {
                let module = it.module.as_ref().map_or("", |module| module.as_str());
                // Each name may be a module in that package.
                let both = |alias: &ast::Alias| {
                    [load(&format!("{module}.{}", alias.name), it.level), import_from(module, alias)]
                };
                Node::Block(it.names.iter().flat_map(both).collect())
            }
            Stmt::Assign(it) => {
                let value = self.node(&it.value);
                let targets = self.nodes(&it.targets);
                match <[Node; 1]>::try_from(targets) {
                    Ok([target]) => {
                        let global = matches!(&target, Node::Name(name) if self.globals.contains(name));
                        target.assign(value, !global)
                    }
                    Err(targets) => Node::each(
                        Node::name("="),
                        Node::List(vec![value]),
                        Node::Block(
                            targets.into_iter().map(|target| target.assign(Node::name("="), true)).collect(),
                        ),
                    ),
                }
            }
            Stmt::AnnAssign(it) => self.node(&it.target).assign(self.optional(it.value.as_deref()), true),
            Stmt::AugAssign(it) => {
                self.node(&it.target).assign(self.binary(&it.target, it.op, &it.value), true)
            }
            Stmt::FunctionDef(it) => Node::name(&it.name).assign(self.definition(it, false), true),
            Stmt::ClassDef(it) => self.class(it),
            Stmt::Return(it) => Node::Return(self.optional(it.value.as_deref()).into()),
            Stmt::Global(it) => {
                self.globals.extend(it.names.iter().map(|name| name.to_string()));
                Node::NOTHING
            }
            Stmt::Continue(_) | Stmt::Break(_) => Node::Jump,
            Stmt::If(it) => self.branches(it),
            Stmt::While(it) if forks_without_end(it) => {
                Node::Block(vec![Node::operator("fork_without_end", Vec::new()), self.block(&it.body)])
            }
            Stmt::For(it) => Node::Block(vec![
                Node::each(self.node(&it.target), self.node(&it.iter), self.block(&it.body)),
                self.block(&it.orelse),
            ]),
            Stmt::With(it) => {
                let mut nodes = Vec::new();
                for item in &it.items {
                    nodes.push(
                        self.optional(item.optional_vars.as_deref())
                            .assign(self.node(&item.context_expr), true),
                    );
                }
                nodes.push(self.block(&it.body));
                Node::Block(nodes)
            }
            _ => Node::Block(self.children(|this| walk_stmt(this, statement))),
        }
    }

    fn branches(&mut self, it: &ast::StmtIf) -> Node {
        let mut rest = Vec::new();
        for clause in &it.elif_else_clauses {
            let test = clause.test.as_ref().map_or(Node::UNKNOWN, |test| self.node(test));
            rest.push(Node::branch(test, self.block(&clause.body), Node::NOTHING));
        }
        Node::branch(self.node(&it.test), self.block(&it.body), Node::Block(rest))
    }

    fn definition(&mut self, it: &ast::StmtFunctionDef, method: bool) -> Node {
        let called_elsewhere = method || !it.decorator_list.is_empty() || it.name.starts_with("test");
        let manages = |decorator: &ast::Decorator| match &decorator.expression {
            Expr::Attribute(it) => it.attr.ends_with("contextmanager"),
            other => other.as_name_expr().is_some_and(|name| name.id.ends_with("contextmanager")),
        };
        let outer = std::mem::replace(&mut self.yields_once, it.decorator_list.iter().any(manages));
        let body = self.block(&it.body);
        self.yields_once = outer;
        Node::function(self.parameters(&it.parameters), body, called_elsewhere)
    }

    fn parameters(&mut self, parameters: &ast::Parameters) -> Vec<(Node, Option<Node>)> {
        let lower = |parameter: ast::AnyParameterRef| {
            let name = Node::name(parameter.name());
            let gathers = parameters.vararg.as_ref().is_some_and(|rest| rest.name.id == parameter.name().id);
            (
                if gathers { Node::Spread(name.into()) } else { name },
                parameter.default().map(|it| self.node(it)),
            )
        };
        parameters.iter().filter(|it| !matches!(it.name().as_str(), "self" | "cls")).map(lower).collect()
    }

    fn class(&mut self, it: &ast::StmtClassDef) -> Node {
        let mut nodes = vec![Node::name(&it.name).assign(Node::Library(it.name.to_string()), true)];
        for statement in &it.body {
            nodes.push(self.nested(|this| match statement {
                Stmt::FunctionDef(method) => {
                    let constructs = method.name.as_str() == "__init__";
                    let target = if constructs { Node::name(&it.name) } else { Node::field(&method.name) };
                    target.assign(this.definition(method, true), false)
                }
                _ => this.statement(statement),
            }));
        }
        Node::Block(nodes)
    }

    fn expression(&mut self, expression: &Expr) -> Node {
        match expression {
            Expr::StringLiteral(it) => Node::text(it.value.to_str()),
            Expr::BytesLiteral(it) => {
                Node::text(&String::from_utf8_lossy(&it.value.bytes().collect::<Vec<_>>()))
            }
            Expr::NumberLiteral(ast::ExprNumberLiteral { value: ast::Number::Int(number), .. }) => {
                number.as_u64().map_or(Node::UNKNOWN, |number| Node::Text(number.to_string()))
            }
            Expr::BooleanLiteral(it) => Node::Text(it.value.to_string()),
            Expr::NoneLiteral(_) => Node::text(""),
            Expr::FString(it) => self.formatted(it),
            Expr::Name(it) => Node::name(&it.id),
            Expr::Attribute(it) if it.value.as_name_expr().is_some_and(|name| name.id == "self") => {
                Node::field(&it.attr)
            }
            Expr::Attribute(it) => self.node(&it.value).member(&it.attr),
            Expr::Subscript(it) => match &*it.slice {
                Expr::Slice(slice) => {
                    let bounds = [&slice.lower, &slice.upper].map(|bound| self.optional(bound.as_deref()));
                    self.node(&it.value).member("slice").call(bounds.into())
                }
                key => self.node(&it.value).index(self.node(key)),
            },
            Expr::Call(it) => self.call(it),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => Node::List(self.nodes(elts)),
            Expr::Dict(it) => Node::Record(
                it.iter().map(|item| (self.optional(item.key.as_ref()), self.node(&item.value))).collect(),
            ),
            Expr::Starred(it) => Node::Spread(self.node(&it.value).into()),
            Expr::Await(it) => self.node(&it.value),
            Expr::Yield(it) if self.yields_once => Node::Return(self.optional(it.value.as_deref()).into()),
            Expr::Yield(it) => Node::Return(Node::List(vec![self.optional(it.value.as_deref())]).into()),
            Expr::Named(it) => self.node(&it.target).assign(self.node(&it.value), true),
            Expr::If(it) => Node::branch(self.node(&it.test), self.node(&it.body), self.node(&it.orelse)),
            Expr::BinOp(it) => self.binary(&it.left, it.op, &it.right),
            Expr::BoolOp(it) => {
                Node::operator(if it.op == BoolOp::Or { "or" } else { "and" }, self.nodes(&it.values))
            }
            Expr::UnaryOp(it) => Node::operator(
                if it.op == UnaryOp::Not { "not" } else { "negate" },
                vec![self.node(&it.operand)],
            ),
            Expr::Compare(it) => self.comparison(it),
            Expr::Lambda(it) => {
                let parameters = it.parameters.as_ref().map(|it| self.parameters(it)).unwrap_or_default();
                Node::function(parameters, Node::Return(self.node(&it.body).into()), false)
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, &|this| this.node(elt))
            }
            Expr::DictComp(it) => {
                let pair = |this: &mut Self| {
                    Node::List(vec![this.optional(it.key.as_deref()), this.node(&it.value)])
                };
                Node::library("dict", vec![self.comprehension(&it.generators, &pair)])
            }
            _ => Node::Opaque(self.children(|this| walk_expr(this, expression))),
        }
    }

    fn call(&mut self, it: &ast::ExprCall) -> Node {
        let mut arguments = self.nodes(&it.arguments.args);
        if !it.arguments.keywords.is_empty() {
            let pair = |keyword: &ast::Keyword| {
                (Node::text(keyword.arg.as_ref().map_or("", |name| name.as_str())), self.node(&keyword.value))
            };
            arguments.push(Node::Record(it.arguments.keywords.iter().map(pair).collect()));
        }
        self.node(&it.func).call(arguments)
    }

    fn binary(&mut self, left: &Expr, operator: Operator, right: &Expr) -> Node {
        let operands = vec![self.node(left), self.node(right)];
        match operator {
            Operator::Add => Node::operator("add", operands),
            Operator::Div => Node::operator("divide", operands),
            Operator::BitOr => Node::operator("bit_or", operands),
            Operator::Mod => Node::library("sprintf", operands),
            _ => Node::Opaque(operands),
        }
    }

    fn comparison(&mut self, it: &ast::ExprCompare) -> Node {
        let mut operands = vec![self.node(&it.left)];
        operands.append(&mut self.nodes(&it.comparators));
        match *it.ops {
            [CmpOp::Eq | CmpOp::In] => Node::operator("equals", operands),
            [CmpOp::NotEq | CmpOp::NotIn] => Node::operator("not", vec![Node::operator("equals", operands)]),
            _ => Node::operator("compare", operands),
        }
    }

    fn formatted(&mut self, it: &ast::ExprFString) -> Node {
        let mut pieces = Vec::new();
        for part in it.value.iter() {
            match part {
                ast::FStringPart::Literal(text) => pieces.push(Node::text(text)),
                ast::FStringPart::FString(text) => {
                    pieces.extend(text.elements.iter().map(|element| match element {
                        ast::InterpolatedStringElement::Literal(text) => Node::text(&text.value),
                        ast::InterpolatedStringElement::Interpolation(it) => self.node(&it.expression),
                    }))
                }
            }
        }
        Node::Join(pieces)
    }

    fn comprehension(
        &mut self,
        generators: &[ast::Comprehension],
        element: &dyn Fn(&mut Self) -> Node,
    ) -> Node {
        let [first, rest @ ..] = generators else { return element(self) };
        let mut body = self.nested(|this| this.comprehension(rest, element));
        if !rest.is_empty() {
            body = Node::Spread(body.into());
        }
        if !first.ifs.is_empty() {
            body = Node::branch(Node::operator("and", self.nodes(&first.ifs)), body, Node::NOTHING);
        }
        Node::each(self.node(&first.target), self.node(&first.iter), body)
    }
}

/// An endless loop with no branch in it, which forks and never asks whether it is the child.
fn forks_without_end(it: &ast::StmtWhile) -> bool {
    let endless = match &*it.test {
        Expr::BooleanLiteral(test) => test.value,
        Expr::NumberLiteral(test) => test.value.as_int().is_some_and(|number| *number != 0),
        _ => false,
    };
    let forks = |statement: &Stmt| match statement.as_expr_stmt().and_then(|it| it.value.as_call_expr()) {
        Some(call) if call.arguments.is_empty() => match &*call.func {
            Expr::Attribute(callee) => {
                callee.attr.as_str() == "fork"
                    && callee.value.as_name_expr().is_some_and(|module| module.id == "os")
            }
            callee => callee.as_name_expr().is_some_and(|name| name.id == "fork"),
        },
        _ => false,
    };
    endless && it.body.iter().all(Stmt::is_expr_stmt) && it.body.iter().any(forks)
}

/// Runs a module, and the packages above it. A relative one has `level` dots before its name.
fn load(module: &str, level: u32) -> Node {
    Node::operator("import", vec![Node::text(module), Node::Text(level.to_string())])
}

/// A name that is never assigned stands for the library of that name, so only an alias needs binding.
fn import(alias: &ast::Alias) -> Node {
    let bind = |name: &ast::Identifier| Node::name(name).assign(Node::Library(alias.name.to_string()), true);
    alias.asname.as_ref().map_or_else(|| Node::Library(alias.name.to_string()), bind)
}

fn import_from(module: &str, alias: &ast::Alias) -> Node {
    match alias.name.as_str() {
        "*" => Node::operator("import_all", vec![Node::text(module)]),
        name => Node::name(alias.asname.as_ref().unwrap_or(&alias.name))
            .assign(Node::Library(module.into()).member(name), true),
    }
}
