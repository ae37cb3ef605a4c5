//! What the host adapters have in common.
