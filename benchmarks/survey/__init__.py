"""Every public function, estimator and command, on graphs of each kind and at two sizes."""
