//! Commands that outlive the agent that started them.
