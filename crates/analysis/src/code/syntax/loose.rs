//! Perl, Ruby, PHP and awk, read loosely: calls, their arguments, variables and loops. It never
//! fails; what it has no form for is skipped or becomes unknown.

use std::collections::HashSet;

use super::tokens::{Quote, Token, in_name, tokenize, unescape};
use super::tree::{MAX_DEPTH, Node};
use crate::code::language::Language;

/// Words that end an expression.
const KEYWORDS: [&str; 14] = [
    "if", "unless", "while", "until", "for", "foreach", "and", "or", "do", "end", "then", "else", "as", "in",
];

pub fn lower(source: &str, language: Language) -> Node {
    let mut reader = Reader::new(source, language, 0);
    let mut nodes = reader.sequence("");
    // The part that was too deep may never be evaluated, but all that follows it is missing too.
    nodes.extend(reader.is_cut_short.then(Node::too_deep));
    Node::Block(nodes)
}

struct Reader<'s> {
    /// Reversed, so that the next is the last.
    tokens: Vec<Token<'s>>,
    language: Language,
    depth: usize,
    /// Variables that have no sigil.
    assigned: HashSet<&'s str>,
    /// Inside awk's `print`, where `>` redirects.
    printing: bool,
    is_cut_short: bool,
}

impl<'s> Reader<'s> {
    fn new(source: &'s str, language: Language, depth: usize) -> Self {
        let mut tokens = tokenize(source, language);
        tokens.reverse();
        Self { tokens, language, depth, assigned: HashSet::new(), printing: false, is_cut_short: false }
    }

    fn sees(&self, text: &str) -> bool {
        matches!(self.tokens.last(), Some(Token::Word(next) | Token::Symbol(next)) if *next == text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.sees(text) && self.tokens.pop().is_some()
    }

    fn word(&mut self) -> Option<&'s str> {
        let Some(&Token::Word(word)) = self.tokens.last() else { return None };
        self.tokens.pop();
        Some(word)
    }

    fn at_value(&self) -> bool {
        match self.tokens.last() {
            Some(Token::Word(word)) => !KEYWORDS.contains(word),
            next => matches!(next, Some(Token::Text(..))),
        }
    }

    /// Counts a level. Past the limit, nothing more is read.
    fn descend(&mut self) -> bool {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.tokens.clear();
            self.is_cut_short = true;
        }
        self.depth <= MAX_DEPTH
    }

    fn block(&mut self, closer: &str) -> Node {
        Node::Block(self.sequence(closer))
    }

    fn sequence(&mut self, closer: &str) -> Vec<Node> {
        let printing = std::mem::take(&mut self.printing);
        let mut nodes = Vec::new();
        while !self.tokens.is_empty() && !self.eat(closer) {
            let starts =
                self.at_value() || ["(", "[", "{", "<", "-", ":"].iter().any(|symbol| self.sees(symbol));
            if starts || self.sees("for") || self.sees("foreach") {
                nodes.push(self.statement());
            } else {
                self.tokens.pop();
            }
        }
        self.printing = printing;
        nodes
    }

    fn statement(&mut self) -> Node {
        let node = self.expression();
        if self.language == Language::Perl
            && !self.sees_loop_header()
            && (self.eat("for") || self.eat("foreach"))
        {
            return Node::each(Node::name("$_"), self.expression(), node);
        }
        node
    }

    fn sees_loop_header(&self) -> bool {
        matches!(self.tokens[..], [.., Token::Word("my"), _])
    }

    /// `for my $x (LIST) {...}` and `foreach (LIST as $x) {...}`.
    fn for_loop(&mut self) -> Node {
        self.eat("my");
        let mut target = self.word().map_or(Node::name("$_"), variable);
        self.eat("in");
        let mut source = if self.eat("(") { self.sequence(")") } else { vec![self.expression()] };
        if self.language == Language::Php && source.len() == 2 {
            target = source.remove(1);
        }
        let source = source.into_iter().map(|node| Node::Spread(node.into())).collect();
        let body = if self.eat("{") { self.block("}") } else { self.expression() };
        Node::each(target, Node::List(source), body)
    }

    fn expression(&mut self) -> Node {
        let depth = self.depth;
        let node = if self.descend() { self.operations() } else { Node::too_deep() };
        self.depth = depth;
        node
    }

    fn operations(&mut self) -> Node {
        let mut node = self.term();
        loop {
            let concatenates = self.language == Language::Awk && self.at_value();
            node = if self.eat("=") {
                return node.assign(self.expression(), false);
            } else if self.eat("=>") || (self.language == Language::Ruby && self.eat(":")) {
                let key = if let Node::Name(key) = node { Node::Text(key) } else { node };
                return Node::Record(vec![(key, self.expression())]);
            } else if concatenates || self.eat("+") || self.eat(".") {
                Node::operator("add", vec![node, self.term()])
            } else if self.language == Language::Awk && !self.printing && self.eat("|") {
                Node::library("os.popen", vec![node])
            } else {
                return node;
            };
            if !self.descend() {
                return Node::too_deep();
            }
        }
    }

    fn term(&mut self) -> Node {
        let mut node = self.primary();
        loop {
            let hash = self.language == Language::Perl && matches!(&node, Node::Name(name) if name == "$ENV");
            node = if self.eat("->") || self.eat("::") || (self.language == Language::Ruby && self.eat(".")) {
                let name = self.word().unwrap_or_default();
                let is_module = name.starts_with(char::is_uppercase) && !self.sees("(");
                let member = node.member(name.trim_end_matches('!'));
                if is_module { member } else { member.call(self.arguments()) }
            } else if self.eat("[") {
                node.index(self.block("]"))
            } else if hash && self.eat("{") {
                let key = self.word().map(Node::text);
                let rest = self.block("}");
                node.index(key.unwrap_or(rest))
            } else {
                return node;
            };
            if !self.descend() {
                return Node::too_deep();
            }
        }
    }

    fn primary(&mut self) -> Node {
        while ["my", "our", "local", "new", "\\", "@"].iter().any(|word| self.eat(word)) {}
        match self.tokens.pop() {
            Some(Token::Word("for" | "foreach")) => self.for_loop(),
            Some(Token::Word(word)) => self.named(word),
            Some(Token::Text(quote, text)) => self.quotation(quote, text),
            Some(Token::Symbol("(")) => match <[Node; 1]>::try_from(self.sequence(")")) {
                Ok([node]) => node,
                Err(nodes) => Node::List(nodes),
            },
            Some(Token::Symbol("[")) => Node::List(self.sequence("]")),
            Some(Token::Symbol("{")) => self.block("}").maybe(),
            Some(Token::Symbol("-")) => Node::operator("negate", vec![self.expression()]),
            Some(Token::Symbol(":")) => Node::text(self.word().unwrap_or_default()),
            Some(Token::Symbol("<")) if self.language == Language::Perl => self.angle_brackets(),
            other => {
                self.tokens.extend(other.filter(|token| matches!(token, Token::Symbol(")" | "]" | "}"))));
                Node::UNKNOWN
            }
        }
    }

    /// Perl's `<HANDLE>` and `<*.glob>`.
    fn angle_brackets(&mut self) -> Node {
        let mut inside = String::new();
        while let Some(&(Token::Word(text) | Token::Symbol(text @ ("*" | "." | "/" | "-" | "~")))) =
            self.tokens.last()
        {
            inside.push_str(text);
            self.tokens.pop();
        }
        match (self.eat(">"), inside.as_str()) {
            (true, "" | "STDIN") => Node::Library("sys.stdin".into()),
            (true, pattern) if pattern.contains('*') => Node::library("glob.glob", vec![Node::text(pattern)]),
            _ => variable(&inside).member("read").call(Vec::new()),
        }
    }

    fn named(&mut self, word: &'s str) -> Node {
        if word.starts_with(|c: char| c.is_ascii_digit() || model::value::is_hole(c)) {
            return Node::text(word);
        }
        if self.sees("=") {
            self.assigned.insert(word);
        }
        if self.language == Language::Awk && word.starts_with('$') {
            return Node::Library("sys.stdin".into()).member("field");
        }
        if self.language == Language::Awk && matches!(word, "print" | "printf") {
            return self.awk_print(word);
        }
        let is_variable = word.starts_with(|c: char| !c.is_lowercase()) || self.assigned.contains(word);
        if !self.sees("(")
            && (is_variable || self.language == Language::Awk || self.sees(":") || self.sees("=>"))
        {
            return variable(word);
        }
        let mut arguments = self.arguments();
        if self.language == Language::Perl {
            match (word, &arguments[..]) {
                (_, []) => arguments.push(Node::name("$_")),
                ("open", [handle, rest @ ..]) => {
                    return handle.clone().assign(Node::library("builtin.perl_open", rest.to_vec()), false);
                }
                _ => {}
            }
        }
        Node::library(&format!("builtin.{word}"), arguments)
    }

    /// In brackets or not, and then a Ruby block.
    fn arguments(&mut self) -> Vec<Node> {
        let mut arguments = Vec::new();
        if self.eat("(") {
            arguments = self.sequence(")");
        } else if self.at_value() || (self.language == Language::Perl && self.sees("<")) {
            while arguments.is_empty() || self.eat(",") {
                arguments.push(self.expression());
            }
        }
        if self.language == Language::Ruby {
            if self.eat("{") {
                arguments.push(self.ruby_block("}"));
            } else if self.eat("do") {
                arguments.push(self.ruby_block("end"));
            }
        }
        arguments
    }

    fn ruby_block(&mut self, closer: &str) -> Node {
        let mut parameters = Vec::new();
        if self.eat("|") {
            while let Some(name) = self.word() {
                self.assigned.insert(name);
                parameters.push((Node::name(name), None));
                self.eat(",");
            }
        }
        Node::function(parameters, self.block(closer), false)
    }

    fn awk_print(&mut self, word: &str) -> Node {
        self.printing = true;
        let arguments = self.arguments();
        let text = match word {
            _ if arguments.is_empty() => Node::Library("sys.stdin".into()),
            "printf" => Node::library("sprintf", arguments),
            _ => Node::List(arguments).member("join").call(vec![Node::text(" ")]),
        };
        self.printing = false;
        if self.eat("|") {
            Node::library(
                "os.system",
                vec![self.expression(), Node::Record(vec![(Node::text("input"), text)])],
            )
        } else if self.eat(">") {
            Node::library("fs.writeFile", vec![self.expression(), text])
        } else if self.eat(">>") {
            Node::library("fs.appendFile", vec![self.expression(), text])
        } else {
            Node::library("print", vec![text])
        }
    }

    fn quotation(&mut self, quote: Quote, text: &'s str) -> Node {
        match quote {
            Quote::Plain => Node::Text(unescape(text)),
            Quote::Interpolated => self.interpolated(text),
            Quote::Command => Node::library("os.popen", vec![self.interpolated(text)]),
            Quote::Words => Node::List(text.split_whitespace().map(Node::text).collect()),
            Quote::Pattern => Node::UNKNOWN,
        }
    }

    fn interpolated(&mut self, mut text: &'s str) -> Node {
        let opener = if self.language == Language::Ruby { "#{" } else { "$" };
        let mut pieces = Vec::new();
        while let Some((before, after)) = text.split_once(opener) {
            if let Some(before) = before.strip_suffix('\\') {
                pieces.push(Node::Text(unescape(before) + opener));
                text = after;
                continue;
            }
            let braced = opener == "#{" || after.starts_with("ENV{");
            let length = if braced { after.find('}').map(|at| at + 1) } else { after.find(|c| !in_name(c)) };
            let end = before.len() + opener.len() + length.unwrap_or(after.len());
            let code = &text[before.len()..end];
            let mut reader = Reader::new(code.strip_prefix("#{").unwrap_or(code), self.language, self.depth);
            std::mem::swap(&mut reader.assigned, &mut self.assigned);
            pieces.extend([Node::Text(unescape(before)), reader.expression()]);
            self.assigned = reader.assigned;
            text = &text[end..];
        }
        pieces.push(Node::Text(unescape(text)));
        Node::Join(pieces)
    }
}

/// Perl's `@a` and `$a[0]` are one variable.
fn variable(word: &str) -> Node {
    Node::Name(word.replacen(['@', '%'], "$", 1))
}
