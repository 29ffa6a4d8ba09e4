//! Lowers one Java file to threadchart's IR.
