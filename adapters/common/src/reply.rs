//! An outcome cut down to what its event can carry, and the pieces that replies are made of.

use pace_core::event::{ApprovalChannel, EventKind, Outcome, Ruling};
use serde_json::{Map, Value};

/// What a reply to an event is able to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Give context.
    Inform,
    /// Give context, or drop the prompt.
    Prompt,
    /// Give context, refuse the call or put it to the person.
    BeforeTool,
    /// Hold the stop, or turn down the new settings.
    Hold,
    /// Nothing but tell the person.
    Observe,
}

impl Moment {
    /// The moment of `kind`.
    pub fn of(kind: &EventKind) -> Self {
        match kind {
            EventKind::SessionStarted { .. } | EventKind::AfterTool { .. } | EventKind::SubagentStarted => {
                Self::Inform
            }
            EventKind::Prompt { .. } | EventKind::ApproveCommand => Self::Prompt,
            EventKind::BeforeTool { .. } => Self::BeforeTool,
            EventKind::Stop { .. } | EventKind::ConfigChanged { .. } => Self::Hold,
            EventKind::Compacting | EventKind::SessionEnded { .. } => Self::Observe,
        }
    }
}

/// What there is to say. At most one of `deny`, `ask` and `block` is set, and no text is empty.
#[derive(Debug, Clone, Copy, Default)]
pub struct Answer<'a> {
    /// The host's own name for the event.
    pub hook: &'a str,
    /// Why the tool call is refused.
    pub deny: Option<&'a str>,
    /// What the person is asked about the tool call.
    pub ask: Option<&'a str>,
    /// Why the stop, prompt or settings change is refused.
    pub block: Option<&'a str>,
    /// Text for the model.
    pub context: Option<&'a str>,
    /// Text for the person.
    pub notice: Option<&'a str>,
}

impl<'a> Answer<'a> {
    /// The part of `outcome` that fits `moment`. A question that the host cannot put is a refusal.
    pub fn new(hook: &'a str, moment: Moment, approval: ApprovalChannel, outcome: &'a Outcome) -> Self {
        let said = |text: &'a Option<String>| text.as_deref().filter(|text| !text.is_empty());
        let context = said(&outcome.context).filter(|_| !matches!(moment, Moment::Hold | Moment::Observe));
        let mut answer =
            Self { hook, deny: None, ask: None, block: None, context, notice: said(&outcome.notice) };
        let (Ruling::Deny { reason, .. } | Ruling::Ask { reason }) = &outcome.ruling else { return answer };
        // Codex runs the tool when the reason is empty.
        let reason =
            Some(if reason.trim().is_empty() { "Refused by pace. Run `pace status`." } else { reason });
        match (moment, &outcome.ruling) {
            (Moment::BeforeTool, Ruling::Ask { .. }) if approval == ApprovalChannel::Dialog => {
                answer.ask = reason
            }
            (Moment::BeforeTool, _) => answer.deny = reason,
            (Moment::Prompt | Moment::Hold, Ruling::Deny { .. }) => answer.block = reason,
            _ => {}
        }
        answer
    }

    /// The reply in the form that Claude Code defined and Codex took over.
    pub fn in_claude_form(&self) -> String {
        let specific = Reply::default()
            .decide(["permissionDecision", "permissionDecisionReason"], "deny", self.deny)
            .decide(["permissionDecision", "permissionDecisionReason"], "ask", self.ask)
            .with("additionalContext", self.context);
        self.block_and_notice().specific(self.hook, specific).finish()
    }

    /// The two parts of a reply that most hosts spell alike.
    pub fn block_and_notice(&self) -> Reply {
        Reply::default()
            .decide(["decision", "reason"], "block", self.block)
            .with("systemMessage", self.notice)
    }
}

/// A JSON object that never holds `null`, which makes hosts discard a whole reply.
#[derive(Debug, Default)]
pub struct Reply(Map<String, Value>);

impl Reply {
    /// Adds `value`, if there is one.
    pub fn with(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        self.0.extend(value.map(|value| (key.to_owned(), value.into())));
        self
    }

    /// Adds `decision` and `reason` under `keys`, if there is a reason.
    pub fn decide(self, keys: [&str; 2], decision: impl Into<Value>, reason: Option<&str>) -> Self {
        self.with(keys[0], reason.map(|_| decision)).with(keys[1], reason)
    }

    /// Adds `inner` as the output specific to `hook`, unless it is empty.
    pub fn specific(self, hook: &str, inner: Reply) -> Self {
        let inner = (!inner.0.is_empty()).then(|| inner.with("hookEventName", Some(hook)).0);
        self.with("hookSpecificOutput", inner)
    }

    /// The JSON, or no text at all for an empty object.
    pub fn finish(self) -> String {
        if self.0.is_empty() { String::new() } else { Value::Object(self.0).to_string() }
    }
}
