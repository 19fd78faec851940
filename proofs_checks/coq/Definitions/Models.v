(* Section 1.1 and Appendix A.2 of the paper. An expectation is a recursion on the steps left. *)
From Satmdp Require Export Probability.

(* States may differ in their actions. *)
Record space := { state :> finite; action : state -> finite }.
Arguments action {_}.

(* `reward` is the mean reward. *)
Record mdp (X : space) := {
  row : forall s : X, action s -> distribution X;
  reward : forall s : X, action s -> R }.
Arguments row {X}.
Arguments reward {X}.

Section Models.
Context {X : space}.

(* A policy may be random, and may depend on all earlier states and actions.
   A rule is what the paper calls a stationary policy. *)
Definition history := list {s : X & action s}.
Definition policy := history -> forall s : X, distribution (action s).
Definition rule := forall s : X, action s.
Definition always (d : rule) : policy := fun _ s => surely (d s).

Variable M : mdp X.
Definition unit_rewards := forall s a, 0 <= reward M s a <= 1.

(** Rewards *)

Fixpoint total discount (pi : policy) n past s :=
  match n with
  | O => 0
  | S m => E (pi past s) (fun a =>
      reward M s a + discount * E (row M s a) (total discount pi m (existT _ s a :: past)))
  end.
Definition discounted discount pi s n := total discount pi n [] s.
Definition average pi s n := total 1 pi n [] s / INR n.

(* ρ_d(M, s) = g. `Un_cv u x` says that the sequence u tends to x. *)
Definition gain d s g := Un_cv (average (always d) s) g.

(* One rule attains v from every state, and no policy does better.
   Better is greater for the sign 1, and less for the sign -1. *)
Definition best sign (value : policy -> X -> nat -> R) (v : X -> R) :=
  (exists d, forall s, Un_cv (value (always d) s) (v s)) /\
  forall pi s, limsup_at_most (fun n => sign * value pi s n) (sign * v s).
Definition optimal_gains := best 1 average.

Definition worth (h : X -> R) s a := reward M s a + E (row M s a) h.
(* ρ + h(s) is the greatest worth of an action of s, and d attains it: d is greedy. *)
Definition optimality_equation rho h (d : rule) :=
  forall s, worth h s (d s) = rho + h s /\ forall a, worth h s a <= rho + h s.

(** Times. T is the number of steps from s to t, which is 0 if s = t. *)

(* E min(n, T) *)
Fixpoint time (pi : policy) t n past s :=
  match n with
  | O => 0
  | S m => when (s = t) 0
      (E (pi past s) (fun a => 1 + E (row M s a) (time pi t m (existT _ s a :: past))))
  end.

(* P(T > n) *)
Fixpoint miss (pi : policy) t n past s :=
  when (s = t) 0
    match n with
    | O => 1
    | S m => E (pi past s) (fun a => E (row M s a) (miss pi t m (existT _ s a :: past)))
    end.

(* E T <= D *)
Definition arrives_within pi s t D := forall n, time pi t n [] s <= D.

(* Definition 1 *)
Definition diameter_at_most D := forall s t, exists d, arrives_within (always d) s t D.
Definition diameter := least diameter_at_most.
Definition communicating := exists D, diameter_at_most D.
(* The same with all policies in place of the rules. *)
Definition some_policy_within D := forall s t, exists pi, arrives_within pi s t D.

(* Definition 2. An empty maximum is 0. *)
Definition finite_times_at_most d D := forall s t,
  (exists B, arrives_within (always d) s t B) -> arrives_within (always d) s t D.
Definition policy_diameter d := least (finite_times_at_most d).
Definition worst_case_diameter := least (fun D => forall d, finite_times_at_most d D).

(* E min(n, the steps until every state that is `owed` has been occupied). The start counts. *)
Fixpoint cover_time (d : rule) (owed : X -> Prop) n s :=
  let still x := owed x /\ x <> s in
  match n with
  | O => 0
  | S m => when (exists x, still x) (1 + E (row M s (d s)) (cover_time d still m)) 0
  end.

(** Classes *)

Inductive reaches (d : rule) (s : X) : X -> Prop :=
  | at_once : reaches d s s
  | by_way_of x t : 0 < row M s (d s) x -> reaches d x t -> reaches d s t.
Definition recurrent d s := forall t, reaches d s t -> reaches d t s.
Definition one_class d := forall s t, recurrent d s -> recurrent d t -> reaches d s t.
Definition irreducible d := forall s t, reaches d s t.
End Models.
Arguments policy : clear implicits.
Arguments rule : clear implicits.

(** Definition 3: M' approximates M. *)
Section Approximations.
Context {X : space} (M M' : mdp X) (eps : R).

Definition close_row s a := l1_distance (row M' s a) (row M s a) < eps.
Definition close_pair s a := close_row s a /\ Rabs (reward M' s a - reward M s a) < eps.

Definition environmental_approximation := forall s a, close_row s a.
Definition approximation := forall s a, close_pair s a.
(* The paper's (ε, I)-approximation, where I is the class of d in M'. *)
Definition class_approximation d := forall s, recurrent M' d s -> close_pair s (d s).
Definition no_new_transitions := forall s a t, 0 < row M' s a t -> 0 < row M s a t.
End Approximations.
