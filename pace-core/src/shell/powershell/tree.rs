//! PowerShell text, parsed. Names of variables, members, types and operators are in lower case.

use std::rc::Rc;

/// A whole text.
pub struct Script {
    pub body: Node,
    /// It has something that would be an error in a POSIX shell: a cmdlet, `$env:NAME`, `$null`, `$a = 1`, `[A]::B`.
    pub is_distinctive: bool,
}

/// A statement or an expression. Each has a value, which for a command is its output.
pub enum Node {
    Text(String),
    /// A string or a bare word with variables in it.
    Joined(Vec<Node>),
    Variable(String),
    /// Statements or the elements of a list, one after another.
    Sequence(Vec<Node>),
    /// Runs, and has no value: a condition, or what is cast to `[void]`.
    Muted(Box<Node>),
    /// The body of a branch or a loop, which may run any number of times.
    Perhaps(Box<Node>),
    /// A statement beside `&&`, `||` or `&`, which may not have succeeded before what follows it.
    Unsure(Box<Node>),
    /// `{ … }` as a value, which runs only when something calls it.
    Block(Rc<Node>),
    /// `param(…)`: each name, and its default.
    Parameters(Vec<(String, Option<Node>)>),
    /// `@{ … }`.
    Table(Vec<(String, Node)>),
    /// `[Name]`.
    Type(String),
    /// A property, or with arguments a method. An index is a property too.
    Member {
        of: Box<Node>,
        name: Box<Node>,
        arguments: Option<Vec<Node>>,
    },
    /// Binary operators, taken from left to right.
    Operation(Box<Node>, Vec<(String, Node)>),
    Assignment {
        target: Box<Node>,
        adds: bool,
        value: Box<Node>,
    },
    Command {
        name: Box<Node>,
        arguments: Vec<Argument>,
    },
    Redirected(Box<Node>, Vec<Redirection>),
    Pipeline(Vec<Node>),
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Rc<Node>,
    },
}

/// One word after a command's name.
pub enum Argument {
    /// It starts with an unquoted dash and a letter, so it may name a parameter.
    Dashed(Node),
    /// `@name`, which spreads a table or a list.
    Splat(String),
    Plain(Node),
}

/// `>`, `2>>` and the like.
pub struct Redirection {
    pub target: Node,
    pub appends: bool,
    /// It takes the command's output, and not only its errors.
    pub takes_output: bool,
}
