# What the book must verify. The build fails unless each claim has a check and a control.
# A statement is plain text with $...$ for mathematics.
# A claim with a place (column 0 to 4, row) is in the graph, with arrows from those it rests on.
kernel-conventions:
  title: Kernel conventions
  statement: The width $\gamma$, the standard deviation $\sigma$, scikit-learn's parameter and the matrix form describe one kernel.
separability:
  title: Separability
  statement: Distinct points have a positive definite Gram matrix, so every labelling is separable.
soft-margin:
  title: Soft margin
  statement: On noisy labels a hard margin has no training error, and a worse test error than a soft one.
mixture:
  title: Mixture of bumps
  statement: The hinge SVM's score is a weighted sum of bumps at its support vectors, plus an offset.
width-limits:
  title: Limits of the width
  statement: Wide kernels tend to a linear boundary. Narrow ones memorise, and return the offset elsewhere.
eq-1:
  title: Equation 1
  place: [1.2, 3]
  statement: The excess risk of $f$ is its squared $L_2(P_X)$ distance from $f^*$.
clipping:
  title: Clipping
  statement: Clipping at $M$ never raises the risk.
eq-2:
  title: Equation 2
  statement: The solver's output minimises the regularised empirical risk.
def-1:
  title: Definition 1
  place: [0.5, 0]
  statement: The modulus $\omega_r$ is non-decreasing, vanishes on polynomials of degree below $r$, and meets its closed forms.
eq-3:
  title: Equation 3
  place: [1, 1]
  statement: $\omega_r(f,t) \le (1 + t/s)^r\,\omega_r(f,s)$ for $p \ge 1$.
  rests_on: [def-1]
eq-4:
  title: Equation 4
  place: [0, 1]
  statement: $W_2^\alpha = B_{2,2}^\alpha \subset B_{2,\infty}^\alpha$, and the inclusion is strict.
  rests_on: [def-1]
eq-5:
  title: Equation 5
  place: [3, 1]
  statement: The extension $\mathfrak E f$ equals $f$ on the domain and keeps its smoothness.
lemma-1:
  title: Lemma 1
  place: [1, 2]
  statement: $\|K * \tilde f - f\|_q^q \le C_{r,q}\,\omega_{r,q}^q(\mathfrak E f, \gamma/2)$.
  rests_on: [eq-3, eq-5]
lemma-2:
  title: Lemma 2
  place: [2, 2]
  statement: $\|K * g\|_{H_\gamma} \le (2^r - 1)\,\|g\|_2$.
lemma-3:
  title: Lemma 3
  place: [4, 2]
  statement: $|K * g| \le (\gamma\sqrt\pi)^{d/2} (2^r - 1)\,\|g\|_\infty$, so the loss of $K * \tilde f$ is at most $4^r a^2 M^2$.
  rests_on: [eq-5]
eq-10:
  title: Equation 10
  place: [3, 2]
  statement: $\|\tilde f\|_2 \le (2/(\gamma\sqrt\pi))^{d/2}\,a_{0,2} M$.
  rests_on: [eq-5]
approximation-error:
  title: Approximation
  place: [2.3, 3]
  statement: $\|K * \tilde f - f^*\|^2$ falls like $\gamma^{2\alpha}$, and $A(\lambda,\gamma) \lesssim \lambda\gamma^{-d} + \gamma^{2\alpha}$.
  rests_on: [lemma-1, lemma-2, eq-10]
theorem-3:
  title: Theorem 3
  place: [2.3, 4]
  statement: The SVM does about as well as any comparison function $f_0 \in H_\gamma$, up to an estimation term.
  rests_on: [eq-1, approximation-error, lemma-3]
theorem-1:
  title: Theorem 1
  place: [2.3, 5]
  statement: The regularised excess risk is at most a constant times the sum of $\lambda\gamma^{-d}$, $c^2\gamma^{2\alpha}$, $\gamma^{-(1-p)(1+\varepsilon)d}/(\lambda^p n)$ and $\tau/n$.
  rests_on: [theorem-3]
corollary-1:
  title: Corollary 1
  place: [1.6, 6]
  statement: The schedule $(\lambda_n, \gamma_n)$ balances the terms, and gives the rate $n^{-2\alpha/(2\alpha+d)+\rho}$.
  rests_on: [theorem-1]
theorem-2:
  title: Theorem 2
  place: [3, 6]
  statement: The TV-SVM reaches that rate without knowing $\alpha$.
  rests_on: [theorem-1]
corollary-2:
  title: Corollary 2
  place: [1.3, 7]
  statement: Both methods reach the rate for Sobolev targets.
  rests_on: [corollary-1, theorem-2, eq-4]
corollary-3:
  title: Corollary 3
  place: [3, 7]
  statement: Both methods reach the rate for Besov targets, with fractional $\alpha$ too.
  rests_on: [corollary-1, theorem-2]
minimax:
  title: Optimality
  statement: No method beats $n^{-2\alpha/(2\alpha+d)}$ over the whole smoothness class.
earlier-rates:
  title: Earlier rates
  statement: The earlier exponents that the paper quotes lie below the minimax exponent.
fixed-width:
  title: A fixed width
  statement: A fixed $\gamma$ gives a logarithmic approximation error, and slow learning.
density:
  title: Other densities
  statement: An upper bound on the density of $P_X$ is enough for the rate.
manifold:
  title: Manifolds
  statement: On a manifold the rate follows its own dimension. This is an observation; the paper does not prove it.
