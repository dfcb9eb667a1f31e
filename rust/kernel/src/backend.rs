//! The instruction sets, and the choice among them.

/// An instruction set that this CPU is known to support: only detection makes one.
#[derive(Clone, Copy, Debug)]
pub struct Backend(Isa);

#[derive(Clone, Copy, Debug)]
pub enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2 {
        simd: pulp::x86::V3,
        vnni: bool,
    },
    #[cfg(target_arch = "x86_64")]
    Avx512 {
        simd: pulp::x86::V4,
        vnni: bool,
        /// Only Linux is asked for the tiles.
        amx: bool,
    },
    #[cfg(target_arch = "aarch64")]
    Neon {
        simd: pulp::aarch64::Neon,
        dot: bool,
    },
}

impl Backend {
    /// The backends of this CPU, slowest first.
    pub fn available() -> Vec<Self> {
        let mut found = vec![Isa::Portable];
        #[cfg(target_arch = "x86_64")]
        {
            if let Some(simd) = pulp::x86::V3::try_new() {
                found.push(Isa::Avx2 { simd, vnni: false });
                if is_x86_feature_detected!("avxvnni") {
                    found.push(Isa::Avx2 { simd, vnni: true });
                }
            }
            if let Some(simd) = pulp::x86::V4::try_new() {
                found.push(Isa::Avx512 { simd, vnni: false, amx: false });
                if is_x86_feature_detected!("avx512vnni") {
                    found.push(Isa::Avx512 { simd, vnni: true, amx: false });
                    #[cfg(target_os = "linux")]
                    if super::int8::amx::is_usable() {
                        found.push(Isa::Avx512 { simd, vnni: true, amx: true });
                    }
                }
            }
        }
        #[cfg(target_arch = "aarch64")]
        if let Some(simd) = pulp::aarch64::Neon::try_new() {
            found.push(Isa::Neon { simd, dot: false });
            if std::arch::is_aarch64_feature_detected!("dotprod") {
                found.push(Isa::Neon { simd, dot: true });
            }
        }
        found.into_iter().map(Self).collect()
    }

    /// The fastest backend of this CPU.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Isa::Portable))
    }

    /// The backend called `name`, if this CPU has it.
    pub fn named(name: &str) -> Result<Self, String> {
        let available = Self::available();
        available.iter().copied().find(|backend| backend.name() == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|backend| backend.name()).collect();
            format!("no kernel {name:?} on this CPU; it has {}", names.join(", "))
        })
    }

    /// The name that [`Backend::named`] takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            Isa::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 { vnni: false, .. } => "avx2",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 { vnni: true, .. } => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { amx: true, .. } => "amx",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { vnni: false, .. } => "avx512",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 { vnni: true, .. } => "avx512-vnni",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon { dot: false, .. } => "neon",
            #[cfg(target_arch = "aarch64")]
            Isa::Neon { dot: true, .. } => "neon-dot",
        }
    }

    pub fn isa(self) -> Isa {
        self.0
    }
}

/// Makes a closure `FnOnce` alone. Any other is called through a shim that may not be inlined, which
/// turns every instruction into a function call.
#[inline(always)]
pub fn called_once<R, F: FnOnce() -> R>(closure: F) -> F {
    closure
}

/// Compiles the body once per instruction set and runs the backend's copy. Whatever the body calls
/// must be `#[inline(always)]` to be compiled for that set too.
#[macro_export]
macro_rules! vectorize {
    ($backend:expr, |$simd:pat_param| $body:expr) => {
        match $backend.isa() {
            $crate::Isa::Portable => {
                let $simd = $crate::pulp::Scalar128b;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2 { simd, .. } => $crate::vectorize!(@with simd, $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512 { simd, .. } => {
                $crate::vectorize!(@with simd, $simd, $body)
            }
            #[cfg(target_arch = "aarch64")]
            $crate::Isa::Neon { simd, .. } => $crate::vectorize!(@with simd, $simd, $body),
        }
    };
    (@with $token:ident, $simd:pat_param, $body:expr) => {
        $token.vectorize($crate::called_once(
            #[inline(always)]
            || {
                let $simd = $token;
                $body
            },
        ))
    };
}
