(* Finite sets, distributions on them, and limits. *)
From Coq Require Export Reals List.
From Coq Require Import ClassicalEpsilon Lra.
Export ListNotations.
#[global] Open Scope R_scope.

Definition when (P : Prop) (yes no : R) := if excluded_middle_informative P then yes else no.
Definition indicator P := when P 1 0.

Fixpoint sum {T} (l : list T) (f : T -> R) :=
  match l with [] => 0 | x :: rest => f x + sum rest f end.

(* A finite set that is not empty. *)
Record finite := {
  element :> Type;
  some : element;
  members : list element;
  all_listed : forall x, In x members;
  listed_once : NoDup members }.
Definition size (T : finite) := length (members T).

Record distribution (T : finite) := {
  mass :> T -> R;
  mass_nonnegative : forall x, 0 <= mass x;
  mass_total : sum (members T) mass = 1 }.

Definition E {T} (p : distribution T) f := sum (members T) (fun x => p x * f x).
Definition l1_distance {T : finite} (p q : T -> R) := sum (members T) (fun x => Rabs (p x - q x)).

Definition surely {T : finite} (y : T) : distribution T.
Proof.
  (* The masses. The rest shows that they are a distribution. *)
  refine {| mass x := indicator (x = y) |}; unfold indicator, when.
  - intros x; destruct excluded_middle_informative; lra.
  - enough (H : forall l, NoDup l -> sum l (fun x => indicator (x = y)) = indicator (In y l)).
    + etransitivity; [apply H, listed_once|]. unfold indicator, when.
      destruct excluded_middle_informative as [|[]]; auto using all_listed.
    + induction 1 as [|x l ? ? IH]; simpl; [|rewrite IH]; unfold indicator, when;
        repeat destruct excluded_middle_informative; subst; try lra; tauto.
Defined.

Definition least (P : R -> Prop) x := P x /\ forall y, P y -> x <= y.
Definition limsup_at_most (u : nat -> R) x :=
  forall e, 0 < e -> exists N, forall n, (N <= n)%nat -> u n <= x + e.
(* The standard library's `up x` is the least integer above x. *)
Definition ceiling x := 1 - IZR (up (- x)).
(* 1 + 1/2 + … + 1/⌊x⌋ *)
Definition harmonic x := sum (seq 1 (Z.to_nat (Int_part x))) (fun k => / INR k).
