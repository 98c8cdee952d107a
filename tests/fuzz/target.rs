//! The program that `scripts/fuzz` builds. `FUZZ_TARGET` names one of the checks in `src/front/checks`.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| locmend::fuzz(&TARGET, bytes));
