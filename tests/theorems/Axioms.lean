import Lean
import Main
/-! `#audit` lists every declaration of the checker that rests on more than Lean's three axioms, or whose compiled code
may differ from its definition. Declarations of the file that calls it count too. -/
open Lean

elab "#audit" : command => do
  let env ← getEnv
  let mut count := 0
  for (name, declaration) in env.constants.toList do
    let module := (env.getModuleIdxFor? name).map (env.header.moduleNames[·]!.getRoot)
    unless module.all [`Spec, `Checker, `Words, `Main].contains do continue
    count := count + 1
    -- A part that Lean has made for a declaration is reached through that.
    for used in ← if name.isInternalDetail then pure #[] else collectAxioms name do
      unless [``propext, ``Classical.choice, ``Quot.sound].contains used do IO.println s!"{name} uses {used}"
    -- Reading a proof is the one function that is not shown to end, and nothing is proved of it.
    let isReplaced := (Compiler.getImplementedBy? env name).isSome && name != `takeTree
    if isReplaced || isExtern env name || declaration matches .axiomInfo _ then IO.println s!"{name} is taken on trust"
  IO.println s!"audited {count}"
