(* Samples that a learner gathers, and the frequencies of Appendix A.3. *)
From Satmdp Require Export Probability.

(* A process takes a `step` at a time, from any set. The earlier steps, latest first, decide the law
   of the next, and whether what is `seen` in it is a sample. Independent samples are the case where
   every step is one.

   `next past f` is the expectation of f over the next step. Only `next_at_most` and the properties
   below are asked of it. A finite sum has them, and so has the integral under any probability
   measure, taken as the upper integral where f is not measurable. *)
Record process (Y : Type) := {
  step : Type;
  next : list step -> (step -> R) -> R;
  is_sample : list step -> bool;
  seen : list step -> step -> Y;
  next_at_most : forall past f c, (forall x, f x <= c) -> next past f <= c }.
Arguments step {Y}.
Arguments next {Y}.
Arguments is_sample {Y}.
Arguments seen {Y}.

Section Sampling.
Context {Y : Type} (P : process Y).

(* After any past, the `value` of a sample has expectation mu. *)
Definition samples_have_mean (value : Y -> R) mu := forall past f a b, is_sample P past = true ->
  (forall x, f x <= a + b * value (seen P past x)) -> next P past f <= a + b * mu.

Fixpoint expect n past (f : list (step P) -> R) :=
  match n with O => f past | S m => next P past (fun x => expect m (x :: past) f) end.

(* The first t samples, or all if there are fewer. *)
Fixpoint first_samples t steps : list Y :=
  match steps with
  | [] => []
  | x :: past =>
      let earlier := first_samples t past in
      if (is_sample P past && (length earlier <? t)%nat)%bool
      then seen P past x :: earlier else earlier
  end.

(* The chance that n steps hold at least t samples, and that the first t of them are `bad`. *)
Definition chance n t (bad : list Y -> Prop) := expect n [] (fun steps =>
  indicator (length (first_samples t steps) = t /\ bad (first_samples t steps))).
End Sampling.

Definition samples_have_law {Y : finite} (P : process Y) (p : distribution Y) :=
  forall value, samples_have_mean P value (E p value).

Definition mean {Y} (samples : list Y) f := sum samples f / INR (length samples).
Definition empirical {Y} (samples : list Y) y := mean samples (fun z => indicator (y = z)).

(* `sets i` is the multi-subset U_i, and `occurrences sets i` is N_i. *)
Definition occurrences {U} (sets : nat -> list U) i x :=
  sum (seq 0 i) (fun j => sum (sets j) (fun y => indicator (y = x))).
Definition frequency {U} (sets : nat -> list U) i :=
  least (fun f => exists x, In x (sets i) /\ occurrences sets i x = f).
