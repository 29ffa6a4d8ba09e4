//! The ways in which source is mutated.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Method,
    Class,
    Concurrency,
}

macro_rules! operators {
    ($($variant:ident $name:literal $family:ident $summary:literal)*) => {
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

        }
    };
}

operators! {
    Aorb "AORB" Method "replaces an arithmetic operator"
    Aors "AORS" Method "swaps `++` and `--`"
    Aoiu "AOIU" Method "negates a variable"
    Aois "AOIS" Method "inserts `++` or `--`"
    Aodu "AODU" Method "deletes a unary minus"
    Aods "AODS" Method "deletes `++` or `--`"
    Ror "ROR" Method "replaces a comparison"
    Cor "COR" Method "swaps `&&` and `||`"
    Coi "COI" Method "negates a condition"
    Cod "COD" Method "deletes the `!` of a condition"
    Sor "SOR" Method "replaces a shift"
    Lor "LOR" Method "replaces a bitwise operator"
    Loi "LOI" Method "inverts the bits of a variable"
    Lod "LOD" Method "deletes an inversion of bits"
    Asrs "ASRS" Method "replaces a compound assignment"
    Sdl "SDL" Method "deletes a call or an assignment"
    Prv "PRV" Class "assigns another reference of the same type"
    Eam "EAM" Class "calls another getter"
    Emm "EMM" Class "calls another setter"
    Iod "IOD" Class "deletes an overriding method"
    Isi "ISI" Class "inserts `super.`"
    Isd "ISD" Class "deletes `super.`"
    Jti "JTI" Class "inserts `this.`"
    Jtd "JTD" Class "deletes `this.`"
    Jsi "JSI" Class "makes a field static"
    Jsd "JSD" Class "deletes the `static` of a field"
    Jid "JID" Class "deletes the initialiser of a field"
    Jdc "JDC" Class "deletes the default constructor"
    Omr "OMR" Class "has a method call its overload"
    Oan "OAN" Class "drops an argument, so that an overload is called"
    DropSection "drop-section" Concurrency "takes no lock for a critical section"
    NarrowSection "narrow-section" Concurrency "narrows or splits a critical section"
    SwapLocks "swap-locks" Concurrency "takes two locks in the other order"
    OtherLock "other-lock" Concurrency "takes another lock"
    NotifyOne "notify-one" Concurrency "wakes one waiter in place of all"
    WhileToIf "while-to-if" Concurrency "does not test again after a wait"
    DropSignal "drop-signal" Concurrency "drops a signal"
    DropSend "drop-send" Concurrency "drops a send"
    DropJoin "drop-join" Concurrency "drops a join"
    DropVolatile "drop-volatile" Concurrency "deletes `volatile`"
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
