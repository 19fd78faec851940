(* A learner that exploits as SAT-RL does, and may do anything else between those episodes. *)
From Satmdp Require Export Models Samples.
From Coq Require Import ClassicalEpsilon.

Record outcome (X : space) := { paid : R; landed : X; paid_range : 0 <= paid <= 1 }.
Arguments paid {X}.
Arguments landed {X}.

Section Learners.
Context {X : space}.

(* The steps so far, latest first. *)
Definition experience := list ({s : X & action s} * outcome X).

Fixpoint outcomes_of (past : experience) (s : X) (a : action s) :=
  match past with
  | [] => []
  | (played, o) :: earlier =>
      if excluded_middle_informative (existT _ s a = played)
      then o :: outcomes_of earlier s a else outcomes_of earlier s a
  end.

(* M' is M_k. Every pair has been played. *)
Definition empirical_model past (M' : mdp X) := forall s a,
  let seen := outcomes_of past s a in
  seen <> [] /\ reward M' s a = mean seen paid /\
  forall t, row M' s a t = mean seen (fun o => indicator (t = landed o)).

(* `draw s a f` is the expectation of f over the outcome of a step. As in Samples.v, all that is
   asked of it holds for any joint law with the mean reward and the row of M. *)
Definition environment := forall s : X, action s -> (outcome X -> R) -> R.
Definition behaves_as (M : mdp X) (draw : environment) := forall s a f b h,
  (forall o, 0 < row M s a (landed o) -> f o <= b * paid o + h (landed o)) ->
  draw s a f <= b * reward M s a + E (row M s a) h.

(* Outside an exploitation episode, a learner starts one or plays one action. *)
Inductive decision (s : X) := exploit (M' : mdp X) (d : rule X) | play (a : action s).
Definition learner := experience -> forall s, decision s.

(* It exploits only a rule that has one class in M_k, and a gain of at least σ there. *)
Definition satisficing sigma (decide : learner) := forall past s M' d,
  decide past s = exploit s M' d ->
  empirical_model past M' /\ one_class M' d /\ exists g, gain M' d s g /\ g >= sigma.

(* An episode follows d at `cost` a step, until it has acted in every state that is `owed`. *)
Inductive phase := idle | exploiting (d : rule X) (cost : R) (owed : X -> Prop).

(* The expected cost of the exploitation episodes in n steps. *)
Fixpoint exploitation_cost (draw : environment) (decide : learner) (gap : rule X -> X -> R)
    n (past : experience) s now :=
  match n with
  | O => 0
  | S m =>
      let after a later := draw s a (fun o =>
        exploitation_cost draw decide gap m ((existT _ s a, o) :: past) (landed o) later) in
      let follow (d : rule X) cost (owed : X -> Prop) :=
        let still x := owed x /\ x <> s in
        cost + when (exists x, still x)
          (after (d s) (exploiting d cost still)) (after (d s) idle) in
      match now, decide past s with
      | exploiting d cost owed, _ => follow d cost owed
      | idle, exploit _ M' d => follow d (gap d s) (recurrent M' d)
      | idle, play _ a => after a idle
      end
  end.
End Learners.
Arguments environment : clear implicits.
Arguments learner : clear implicits.
