//! The grammar of an NNEF document: its header, its fragment definitions and its graph.

use crate::diagnostic::Diagnostic;
use crate::registry::Result;
use crate::registry::syntax::{Expr, ExprKind, Name, Parser, TokenKind};
use crate::source::Span;

pub(crate) struct Document {
    /// The words of each `extension` line.
    pub extensions: Vec<Vec<Name>>,
    pub fragments: Vec<Compound>,
    pub name: Name,
    pub inputs: Vec<Name>,
    pub outputs: Vec<Name>,
    pub body: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    /// A name, or an array or tuple of targets.
    pub target: Expr,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub default: Option<Expr>,
}

/// An op on tensors that is defined in NNEF's own syntax.
#[derive(Clone, Debug)]
pub(crate) struct Compound {
    pub(crate) name: Name,
    pub(crate) params: Vec<Parameter>,
    pub(crate) results: Vec<Name>,
    /// Empty for an op that is only declared.
    pub(crate) body: Vec<Assignment>,
    pub(crate) help: String,
    /// What a graph that uses it has to say, if runtimes do not know it.
    pub(crate) definition: Option<String>,
}

impl Document {
    pub(crate) fn parse(parser: &mut Parser) -> Result<Document> {
        parser.expect("version")?;
        let (span, version) = (parser.span(), parser.number()?);
        if version.to_f64() != 1.0 {
            return Err(Diagnostic::error(span, format!("this is NNEF {version}; only version 1.0 is read")));
        }
        parser.eat(";");
        let (mut extensions, mut fragments) = (Vec::new(), Vec::new());
        while parser.eat("extension") {
            let mut words = vec![parser.name()?];
            while !parser.eat(";") {
                parser.eat(",");
                words.push(parser.name()?);
            }
            extensions.push(words);
        }
        while parser.at("fragment") {
            fragments.push(Compound::parse(parser)?);
        }
        parser.expect("graph")?;
        let name = parser.name()?;
        let inputs = in_parentheses(parser, Parser::name)?;
        parser.expect("->")?;
        let outputs = in_parentheses(parser, Parser::name)?;
        let body = body(parser)?;
        if !parser.at_end() {
            return Err(parser.expected("nothing after the graph"));
        }
        Ok(Document { extensions, fragments, name, inputs, outputs, body })
    }
}

impl Compound {
    fn parse(parser: &mut Parser) -> Result<Compound> {
        parser.expect("fragment")?;
        let name = parser.name()?;
        if parser.eat("<") {
            parser.expect("?")?;
            if parser.eat("=") {
                parser.name()?;
            }
            parser.expect(">")?;
        }
        let params = in_parentheses(parser, |parser| {
            let (name, has_equals) = declaration(parser)?;
            let default = (has_equals || parser.eat("=")).then(|| parser.expression()).transpose()?;
            Ok(Parameter { name: name.text, default })
        })?;
        parser.expect("->")?;
        let results = in_parentheses(parser, |parser| Ok(declaration(parser)?.0))?;
        let body = if parser.eat(";") { Vec::new() } else { body(parser)? };
        Ok(Compound { name, params, results, body, help: String::new(), definition: None })
    }

    /// Reads one definition. The comment above it is its help.
    pub(crate) fn from_text(text: &str) -> Result<Compound> {
        let (text, mut parser) = (text.trim(), Parser::built_in(text.trim()));
        let compound = Compound::parse(&mut parser)?;
        if !parser.at_end() {
            return Err(parser.expected("the end of the fragment"));
        }
        let comment: Vec<&str> = text.lines().map_while(|line| line.strip_prefix('#')).map(str::trim).collect();
        Ok(Compound { help: comment.join(" "), definition: Some(text.to_owned()), ..compound })
    }
}

fn in_parentheses<'a, T>(parser: &mut Parser<'a>, item: impl FnMut(&mut Parser<'a>) -> Result<T>) -> Result<Vec<T>> {
    parser.expect("(")?;
    parser.list(")", item)
}

/// `name: type`, and whether the type's last token was `>=`. Values are checked where they are used, not by type.
fn declaration(parser: &mut Parser) -> Result<(Name, bool)> {
    let name = parser.name()?;
    parser.expect(":")?;
    Ok((name, skip_type(parser)?))
}

fn skip_type(parser: &mut Parser) -> Result<bool> {
    let outer = parser.enter()?;
    let mut has_equals = false;
    if parser.at("(") {
        in_parentheses(parser, skip_type)?;
    } else if parser.eat("tensor") {
        parser.expect("<")?;
        if !parser.at(">") {
            skip_type_name(parser)?;
        }
        has_equals = parser.eat(">=");
        if !has_equals {
            parser.expect(">")?;
        }
    } else {
        skip_type_name(parser)?;
    }
    while !has_equals && parser.eat("[") {
        parser.expect("]")?;
    }
    parser.leave(outer);
    Ok(has_equals)
}

fn skip_type_name(parser: &mut Parser) -> Result<()> {
    let is_known = ["scalar", "integer", "logical", "string", "?"].iter().any(|name| parser.eat(name));
    if is_known { Ok(()) } else { Err(parser.expected("a type such as `scalar` or `tensor<scalar>`")) }
}

fn body(parser: &mut Parser) -> Result<Vec<Assignment>> {
    parser.expect("{")?;
    let mut assignments = Vec::new();
    while !parser.eat("}") {
        if parser.peek().kind == TokenKind::End {
            return Err(parser.expected("`}`"));
        }
        let target = bare_tuple(parser)?;
        parser.expect("=")?;
        assignments.push(Assignment { target, value: bare_tuple(parser)? });
        parser.expect(";")?;
    }
    Ok(assignments)
}

/// One expression, or several that make a tuple without parentheses.
fn bare_tuple(parser: &mut Parser) -> Result<Expr> {
    let first: Span = parser.span();
    let mut items = vec![parser.expression()?];
    while parser.eat(",") {
        items.push(parser.expression()?);
    }
    let tuple = |items| Expr { kind: ExprKind::Tuple(items), span: parser.since(first) };
    Ok(<[Expr; 1]>::try_from(items).map_or_else(tuple, |[only]| only))
}
