(* Lemma 3: on the class of a rule, its bias has span at most D_π. *)
From Satmdp Require Export Approximations.

Section OneRule.
Context {X : space} (M : mdp X) (d : rule X).

Lemma reaches_trans s x t : reaches M d s x -> reaches M d x t -> reaches M d s t.
Proof. induction 1; eauto using by_way_of. Qed.

Lemma reaches_next s x t : reaches M d s x -> 0 < row M x (d x) t -> reaches M d s t.
Proof. eauto using reaches_trans, by_way_of, at_once. Qed.

Lemma recurrent_closed s t : recurrent M d s -> reaches M d s t -> recurrent M d t.
Proof. intros H ? x ?; eauto using reaches_trans. Qed.

(* Among the states that s reaches, take one that reaches the fewest. *)
Lemma reaches_recurrent s : exists z, reaches M d s z /\ recurrent M d z.
Proof.
  set (count x := sum (members X) (fun y => indicator (reaches M d x y))).
  destruct (greatest_among (reaches M d s) (fun x => - count x) s (at_once _ _ _)) as (z & Z & fewest).
  exists z; split; [easy|]. intros t T; apply NNPP; intros N.
  assert (H : indicator (reaches M d z z) - indicator (reaches M d t z) <= count z - count t).
  { unfold count; rewrite <- sum_sub.
    apply (term_le_sum _ (fun y => indicator (reaches M d z y) - indicator (reaches M d t y))), all_listed.
    intros y; generalize (indicator_le _ _ (reaches_trans z t y T)); lra. }
  generalize H (fewest t (reaches_trans _ _ _ Z T)) (at_once M d z); cases; tauto || lra.
Qed.

Lemma all_reach z : one_class M d -> recurrent M d z -> forall s, reaches M d s z.
Proof. intros one Z s; destruct (reaches_recurrent s) as (x & ? & ?); eauto using reaches_trans. Qed.

Lemma maximum_principle z f : (forall s, reaches M d s z) ->
  (forall s, s <> z -> f s <= E (row M s (d s)) f) -> forall s, f s <= f z.
Proof.
  intros reach H; destruct (has_greatest f) as [m top].
  enough (K : forall s t, reaches M d s t -> t = z -> f s = f m -> f z = f m) by now rewrite (K m z).
  induction 1 as [|s x t P _ IH]; intros -> e; [easy|]. destruct (classic (s = z)) as [<-|N%H]; [easy|].
  apply IH; [easy|]. apply (E_at_top (row M s (d s))); auto; lra.
Qed.

Lemma harmonic_constant z g : (forall s, reaches M d s z) ->
  (forall s, s <> z -> E (row M s (d s)) g = g s) -> forall s, g s = g z.
Proof.
  intros reach H s; enough (g s <= g z /\ - g s <= - g z) by lra.
  split; [|apply (maximum_principle z (fun x => - g x))]; try apply maximum_principle; auto; intros x N%H; linear; lra.
Qed.

(* The times are the bias of the chain that stops at t and pays 1 until then. *)
Lemma finite_time t : (forall s, reaches M d s t) -> forall s, exists B, arrives_within M (always d) s t B.
Proof.
  intros reach s.
  destruct (gain_and_bias (fun x => if excluded_middle_informative (x = t) then surely t else row M x (d x))
    (fun x => indicator (x <> t))) as (g & h & H).
  assert (zero : forall x, g x = 0).
  { intros x; rewrite (harmonic_constant t g reach).
    - generalize (H t); destruct excluded_middle_informative; [|easy]. rewrite !E_surely; cases; tauto || lra.
    - intros y N; generalize (H y); now destruct excluded_middle_informative. }
  destruct (has_least h) as [m low]; exists (h s - h m); apply time_above with (fun x => h x - h m); [| |lra].
  - intros x; specialize (low x); lra.
  - intros x N; generalize (H x) (zero x); destruct excluded_middle_informative; [easy|]. linear; cases; tauto || lra.
Qed.

Lemma constant_gain z : (forall s, reaches M d s z) ->
  exists rho h, (forall s, worth M h s (d s) = rho + h s) /\ forall s g, gain M d s g -> g = rho.
Proof.
  intros reach; destruct (gain_and_bias (fun s => row M s (d s)) (fun s => reward M s (d s))) as (g & h & H).
  exists (g z), h; split; intros s; rewrite <- (harmonic_constant z g reach (fun s _ => proj1 (H s)) s); [apply H|].
  intros x G; exact (UL_sequence _ _ _ G (gain_of_equations M d g h H s)).
Qed.

(* Look at the state of a closed set where f is greatest. *)
Lemma no_steady_rise z f c : (forall s, reaches M d z s -> c <= E (row M s (d s)) f - f s) -> c <= 0.
Proof.
  intros H; destruct (greatest_among (reaches M d z) f z (at_once _ _ _)) as (m & R & top).
  enough (E (row M m (d m)) f <= f m) by (specialize (H m R); lra).
  rewrite <- (E_const (row M m (d m))); apply E_le_support; eauto using reaches_next.
Qed.
End OneRule.

Lemma reaches_too {X} (M M' : mdp X) d s t : no_new_transitions M M' -> reaches M' d s t -> reaches M d s t.
Proof. induction 2; eauto using by_way_of, at_once. Qed.

Lemma gain_change {X} (M M' : mdp X) d D eps s g g' :
  unit_rewards M -> finite_times_at_most M d D ->
  no_new_transitions M M' -> one_class M' d -> class_approximation M M' eps d ->
  gain M d s g -> gain M' d s g' ->
  0 <= D /\ 0 < eps /\ - (eps * (D / 2 + 1)) <= g' - g <= eps * (D / 2 + 1).
Proof.
  intros unit times kept one close G G'; destruct (reaches_recurrent M' d s) as (z & _ & Z).
  pose proof (all_reach M' d z one Z) as reach'.
  assert (reach : forall x, reaches M d x z) by eauto using @reaches_too.
  destruct (constant_gain M d z reach) as (rho & h & H & ->%(fun K => K s g G)).
  destruct (constant_gain M' d z reach') as (rho' & h' & H' & ->%(fun K => K s g' G')).
  assert (span : forall x t, reaches M d z t -> h t - h x <= D).
  { intros x t R; apply (rise_below_time M (always d)); [apply always_plays|].
    - intros y; generalize (gain_at_most_one M rho h d unit H) (H y) (unit y (d y)); unfold worth; lra.
    - apply times, finite_time; eauto using @reaches_trans. }
  assert (0 <= D) by (generalize (span z z (at_once _ _ _)); lra).
  split; [easy|]. split; [exact (close_row_positive _ _ _ _ _ (proj1 (close z Z)))|].
  destruct (has_least h) as [m low].
  assert (near : forall x, reaches M' d z x ->
    - (eps * (D / 2 + 1)) <= worth M' h x (d x) - worth M h x (d x) <= eps * (D / 2 + 1)).
  { intros x R; apply worth_change with (h m); eauto using @recurrent_closed. intros y P.
    assert (Y : reaches M d z y) by (apply reaches_next with x; [eapply reaches_too; eauto|destruct P; auto]).
    generalize (low y) (span m y Y); lra. }
  enough (rho - rho' - eps * (D / 2 + 1) <= 0 /\ rho' - rho - eps * (D / 2 + 1) <= 0) by lra.
  split; [apply (no_steady_rise M' d z (fun x => h x - h' x))|apply (no_steady_rise M' d z (fun x => h' x - h x))];
    intros x R; generalize (near x R) (H x) (H' x); unfold worth; linear; lra.
Qed.

Theorem lemma_3_sharp : Statements.lemma_3_sharp.
Proof.
  intros X M M' d D eps s g g' unit [times _] kept one close G G'; unfold Formulas.lemma_3_sharp.
  apply abs_le; generalize (gain_change M M' d D eps s g g' unit times kept one close G G'); lra.
Qed.

Theorem lemma_3 : Statements.lemma_3.
Proof.
  intros X M M' d D eps s g g' unit [times _] kept one close G G'; unfold Formulas.lemma_3.
  generalize (gain_change M M' d D eps s g g' unit (times d) kept one close G G'); nra.
Qed.

(* θ and ε are the same functions as θ* and ε*. *)
Theorem proposition_2 : Statements.proposition_2.
Proof.
  intros X M M' d D sigma gap s g g' states eps unit [times _] kept one close G G' P least exploited.
  destruct (gain_change M M' d D eps s g g' unit (times d) kept one close G G') as (N & positive & change).
  assert (eps * (D + 1) < gap) by exact (accuracy_suffices states D gap size_positive N P positive).
  apply Rnot_lt_ge; intros poor%least; nra.
Qed.
