# Synthetic: in the style of the lecture. One jax.grad call a sample, and a start at the mean.
import jax
import jax.numpy as jnp
import numpy as np
from sklearn.base import clone


def squared_loss(y, f_hat):
    return (y - f_hat) ** 2 / 2


def absolute_loss(y, f_hat):
    return jnp.abs(f_hat - y)


def huber_loss(y, f_hat, delta=1.0):
    gap = jnp.abs(y - f_hat)
    return jnp.where(gap <= delta, gap**2 / 2, delta * gap - delta**2 / 2)


class FunctionalGradientBoosting:
    def __init__(self, loss_fn, base_learner, n_iterations=50, learning_rate=0.1):
        self.loss_fn, self.base_learner = loss_fn, base_learner
        self.n_iterations, self.learning_rate = n_iterations, learning_rate
        self.f0, self.models, self.train_losses = None, [], []
        self.slope = jax.grad(loss_fn, argnums=1)

    def fit(self, X, y):
        self.f0 = float(np.mean(y))
        scores = np.full(len(y), self.f0)
        self.models, self.train_losses = [], [self.risk(y, scores)]
        for _ in range(self.n_iterations):
            pulls = [-float(self.slope(jnp.float64(a), jnp.float64(b))) for a, b in zip(y, scores)]
            self.models.append(clone(self.base_learner).fit(X, np.array(pulls)))
            scores = scores + self.learning_rate * self.models[-1].predict(X)
            self.train_losses.append(self.risk(y, scores))
        return self

    def risk(self, y, scores):
        each = [self.loss_fn(jnp.float64(a), jnp.float64(b)) for a, b in zip(y, scores)]
        return float(sum(each)) / len(y)

    def predict_at_stage(self, X, stage):
        scores = np.full(len(X), self.f0)
        for learner in self.models[:stage]:
            scores = scores + self.learning_rate * learner.predict(X)
        return scores

    def predict(self, X):
        return self.predict_at_stage(X, len(self.models))
