import Checker.Lower
import Checker.Tables
import Checker.Upper
import Checker.Values
/-! The verified checker. Nothing in `Checker/` has to be trusted or read: Lean checks its proofs.

`Trees.atLeast`, `Trees.isInfinite` and `Strategy.atMost` turn a check that passes into a theorem of `Spec.lean`.
The rules T1 to T6 and U1 to U16 that comments name are those of dimsolve's certificates. -/
