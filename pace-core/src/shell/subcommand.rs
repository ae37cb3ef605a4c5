//! pace's own subcommands, as the rules and the installer have to know them.

/// What a subcommand does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Facts {
    /// The agent may run it without the host's prompt. It runs no check and loosens no rule.
    pub is_harmless: bool,
    /// Edits after it have a fix or a phase to belong to.
    pub opens_work: bool,
    /// It can change the plan or the work in hand, and says what comes next.
    pub moves_work: bool,
    /// It can end the work in hand.
    pub ends_work: bool,
    /// Its answer depends on what has been approved.
    pub rests_on_approval: bool,
    /// It writes down something that the agent did or learned.
    pub records: bool,
    /// When it changes what pace enforces.
    pub loosens: Loosens,
    /// What it means for the doctrines that a session has to read.
    pub doctrines: Doctrines,
}

/// When a subcommand changes what pace enforces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loosens {
    /// It cannot.
    Never,
    /// Always.
    Always,
    /// Always, unless it has this flag.
    Unless(&'static str),
    /// When it is given a value after a name.
    WithValue,
}

/// What a subcommand means for the doctrines that a session has to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doctrines {
    /// Nothing.
    Unaffected,
    /// It prints those that it names.
    PrintsNamed,
    /// It prints the required ones.
    PrintsRequired,
    /// It may put a phase in the agent's hands, and prints none.
    Due,
}

const PLAIN: Facts = Facts {
    is_harmless: false,
    opens_work: false,
    moves_work: false,
    ends_work: false,
    rests_on_approval: false,
    records: false,
    loosens: Loosens::Never,
    doctrines: Doctrines::Unaffected,
};
const HARMLESS: Facts = Facts { is_harmless: true, ..PLAIN };
const PLANS: Facts = Facts { moves_work: true, ..HARMLESS };
const MOVES: Facts = Facts { moves_work: true, ..PLAIN };
const BEGINS: Facts = Facts { opens_work: true, doctrines: Doctrines::PrintsRequired, ..PLANS };
const JUDGES: Facts = Facts { rests_on_approval: true, ..PLAIN };
const PERSONS: Facts = Facts { loosens: Loosens::Always, ..PLAIN };
const SETS_UP: Facts = Facts { loosens: Loosens::Unless("--dry-run"), ..PLAIN };

macro_rules! subcommands {
    ($($variant:ident $name:literal => $facts:expr,)*) => {
        /// A subcommand of `pace`. A test of the command line fails if one is missing here.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Subcommand {
            $(#[doc = $name] $variant,)*
        }

        impl Subcommand {
            /// Every subcommand.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word for it on a command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it does.
            pub fn facts(self) -> Facts {
                match self { $(Self::$variant => $facts,)* }
            }
        }
    };
}

subcommands! {
    Status "status" => HARMLESS,
    List "list" => HARMLESS,
    Next "next" => Facts { doctrines: Doctrines::Due, ..HARMLESS },
    New "new" => Facts { doctrines: Doctrines::PrintsRequired, ..PLANS },
    Fix "fix" => Facts { opens_work: true, ..PLANS },
    Upgrade "upgrade" => BEGINS,
    Add "add" => PLANS,
    Start "start" => BEGINS,
    Block "block" => Facts { ends_work: true, ..PLANS },
    Use "use" => Facts { doctrines: Doctrines::Due, ..PLANS },
    Note "note" => Facts { records: true, ..HARMLESS },
    Decide "decide" => Facts { records: true, ..HARMLESS },
    Why "why" => HARMLESS,
    Recap "recap" => HARMLESS,
    Doctrine "doctrine" => Facts { doctrines: Doctrines::PrintsNamed, ..HARMLESS },
    Explain "explain" => HARMLESS,
    Log "log" => HARMLESS,
    Report "report" => HARMLESS,
    Done "done" => Facts { records: true, moves_work: true, ends_work: true, doctrines: Doctrines::Due, ..JUDGES },
    Close "close" => Facts { moves_work: true, ..JUDGES },
    CheckComplete "check-complete" => JUDGES,
    Approve "approve" => MOVES,
    Reject "reject" => PERSONS,
    Pause "pause" => PERSONS,
    Resume "resume" => PERSONS,
    Verify "verify" => PLAIN,
    Skip "skip" => Facts { ends_work: true, ..MOVES },
    Loop "loop" => PLAIN,
    Sweep "sweep" => MOVES,
    Import "import" => MOVES,
    Doctor "doctor" => PLAIN,
    Demo "demo" => PLAIN,
    Completions "completions" => PLAIN,
    Man "man" => PLAIN,
    ResolvePlanDir "resolve-plan-dir" => PLAIN,
    Ledger "ledger" => PLAIN,
    Init "init" => SETS_UP,
    Uninstall "uninstall" => SETS_UP,
    Hook "hook" => SETS_UP,
    Settings "settings" => Facts { loosens: Loosens::WithValue, ..PLAIN },
    Attest "attest" => Facts { loosens: Loosens::Unless("--show"), ..PLAIN },
    AddIssue "add-issue" => Facts { opens_work: true, ..MOVES },
    AddFeature "add-feature" => MOVES,
    AddPhase "add-phase" => MOVES,
    AddTask "add-task" => MOVES,
}

impl Subcommand {
    /// The subcommand that `word` names, by its own name or an alias.
    pub fn named(word: &str) -> Option<Self> {
        let word = match word {
            "ls" => "list",
            "cleanup" => "sweep",
            "bridge" => "import",
            word => word,
        };
        Self::ALL.iter().copied().find(|command| command.name() == word)
    }
}
