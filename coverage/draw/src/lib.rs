//! The parallel control-flow graph as JSON, DOT and Mermaid.
