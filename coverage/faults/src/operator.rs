//! The ways in which source is mutated.

use threadchart_ir::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Method,
    Class,
    Concurrency,
}

macro_rules! operators {
    ($($variant:ident $name:literal $family:ident [$($language:ident)*] $summary:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Operator {
            $(#[doc = $summary] $variant),*
        }

        impl Operator {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            pub fn family(self) -> Family {
                match self { $(Self::$variant => Family::$family),* }
            }

            pub fn applies_to(self, language: Language) -> bool {
                match self { $(Self::$variant => matches!(language, $(Language::$language)|*)),* }
            }
        }
    };
}

operators! {
    Aorb "AORB" Method [Java Rust] "replaces an arithmetic operator"
    Aors "AORS" Method [Java] "swaps `++` and `--`"
    Aoiu "AOIU" Method [Java Rust] "negates a variable"
    Aois "AOIS" Method [Java] "inserts `++` or `--`"
    Aodu "AODU" Method [Java Rust] "deletes a unary minus"
    Aods "AODS" Method [Java] "deletes `++` or `--`"
    Ror "ROR" Method [Java Rust] "replaces a comparison"
    Cor "COR" Method [Java Rust] "swaps `&&` and `||`"
    Coi "COI" Method [Java Rust] "negates a condition"
    Cod "COD" Method [Java Rust] "deletes the `!` of a condition"
    Sor "SOR" Method [Java Rust] "replaces a shift"
    Lor "LOR" Method [Java Rust] "replaces a bitwise operator"
    Loi "LOI" Method [Java Rust] "inverts the bits of a variable"
    Lod "LOD" Method [Java Rust] "deletes an inversion of bits"
    Asrs "ASRS" Method [Java Rust] "replaces a compound assignment"
    Sdl "SDL" Method [Java Rust] "deletes a call or an assignment"
    Prv "PRV" Class [Java Rust] "assigns another reference of the same type"
    Eam "EAM" Class [Java Rust] "calls another getter"
    Emm "EMM" Class [Java Rust] "calls another setter"
    Iod "IOD" Class [Java Rust] "deletes an overriding method"
    Isi "ISI" Class [Java] "inserts `super.`"
    Isd "ISD" Class [Java] "deletes `super.`"
    Jti "JTI" Class [Java] "inserts `this.`"
    Jtd "JTD" Class [Java] "deletes `this.`"
    Jsi "JSI" Class [Java] "makes a field static"
    Jsd "JSD" Class [Java] "deletes the `static` of a field"
    Jid "JID" Class [Java] "deletes the initialiser of a field"
    Jdc "JDC" Class [Java] "deletes the default constructor"
    Omr "OMR" Class [Java] "has a method call its overload"
    Oan "OAN" Class [Java] "drops an argument, so that an overload is called"
    DropSection "drop-section" Concurrency [Java Rust] "takes no lock for a critical section"
    NarrowSection "narrow-section" Concurrency [Java Rust] "narrows or splits a critical section"
    SwapLocks "swap-locks" Concurrency [Java Rust] "takes two locks in the other order"
    OtherLock "other-lock" Concurrency [Java Rust] "takes another lock"
    NotifyOne "notify-one" Concurrency [Java Rust] "wakes one waiter in place of all"
    WhileToIf "while-to-if" Concurrency [Java Rust] "does not test again after a wait"
    DropSignal "drop-signal" Concurrency [Java Rust] "drops a signal"
    DropSend "drop-send" Concurrency [Java Rust] "drops a send"
    DropJoin "drop-join" Concurrency [Java Rust] "drops a join"
    DropVolatile "drop-volatile" Concurrency [Java] "deletes `volatile`"
}

impl Operator {
    /// MuJava's other operators, each with the reason why it is missing.
    pub const NOT_OFFERED: &[(&str, &str)] = &[
        (
            "AMC",
            "a changed access level does not compile, or changes nothing",
        ),
        (
            "IHD, IHI",
            "which field a name means needs the whole hierarchy, libraries included",
        ),
        (
            "IOP, IOR, IPC",
            "they need the bodies and constructors of superclasses in libraries",
        ),
        (
            "PNC, PMD, PPD, PCI, PCC, PCD",
            "they need the compiler's type of each expression",
        ),
        (
            "OMD",
            "the overload that would be called in its place is the compiler's choice",
        ),
        (
            "EOA, EOC",
            "they need to know how a type is cloned and compared",
        ),
    ];

    /// In any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|it| it.name().eq_ignore_ascii_case(name))
    }

    /// Whether a compiler may object to its mutant somewhere else than at the change: to a variable
    /// that is no longer assigned, say.
    pub(crate) fn has_distant_effects(self) -> bool {
        matches!(
            self,
            Self::Sdl | Self::Cor | Self::Coi | Self::Cod | Self::Aois
        ) || self.family() != Family::Method
    }
}
