# Each target sets up the virtual environment that it needs. `make -j2 test` is nearly twice as quick.
PYTHON ?= python3
QUARTO_ENV ?= $(CURDIR)/.quarto-env
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: demo test test-notebooks test-package lint docs

demo: .venv-demo/ready
	@.venv-demo/bin/jstdci demo

test: test-notebooks test-package

# nbdev_test passes when it finds nothing to run, so the first line checks that there is something.
test-notebooks: .venv/ready
	@test -f nbs/index.ipynb
	$(IN_VENV) MPLBACKEND=agg nbdev_test --n_workers 0 --timing

test-package: .venv/ready
	$(IN_VENV) pytest -q

lint: .venv/ready
	$(IN_VENV) ruff check
	$(IN_VENV) ruff format --check
	$(IN_VENV) mypy

# Without a Quarto on the path, nbdev_docs would try to install one as root. It also writes the
# README, whose links then need the folder's name.
docs: .venv/ready
	@command -v quarto >/dev/null || test -x "$(QUARTO_ENV)/bin/quarto" \
	|| micromamba create -y -q -p "$(QUARTO_ENV)" -c conda-forge quarto \
	|| { echo "The site needs Quarto. Install it, or micromamba, and run this again:"; \
	     echo "https://quarto.org/docs/get-started/"; exit 1; }
	cd nbs/guide && $(IN_VENV) exec_nb *_reference.ipynb --dest *_reference.ipynb --exc_stop
	$(IN_VENV) nbdev_clean
	rm -rf _proc _docs
	$(IN_VENV) $$(command -v quarto >/dev/null || echo micromamba run -p "$(QUARTO_ENV)") \
	    nbdev_docs --n_workers 0
	sed -i.bak -E 's,\]\(([0-9a-z_/]+\.(ipynb|png))\),](nbs/\1),g' README.md && rm README.md.bak
	$(IN_VENV) pytest -q tests/test_site.py

.venv-demo/ready: settings.ini setup.py
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	@touch $@

.venv/ready: settings.ini setup.py
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable ".[dev,distributed]"
	@touch $@
