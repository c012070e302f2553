# Each target sets up the virtual environment that it needs. `make -j2 test` is nearly twice as quick.
PYTHON ?= python3
QUARTO_ENV ?= $(CURDIR)/.quarto-env
QUARTO = $(shell command -v quarto || echo 'micromamba run -p "$(QUARTO_ENV)" quarto')
IN_VENV = PATH="$(CURDIR)/.venv/bin:$$PATH"

.PHONY: demo notebooks test test-notebooks test-package lint docs quarto vectors

demo: .venv-demo/ready
	@.venv-demo/bin/jstdci demo

# LAB_FLAGS goes to JupyterLab, as in `make notebooks LAB_FLAGS="--no-browser --allow-root"`.
notebooks: .venv/ready
	$(IN_VENV) jupyter lab $(LAB_FLAGS) nbs/00_start_here.ipynb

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

# The site is built from stored outputs, so the two pages that are made from the code run first.
# These steps are nbdev_docs's own, less its writing to the checkout and installing Quarto as root.
docs: .venv/ready quarto
	cd nbs/guide && for page in *_options.ipynb *_reference.ipynb; do \
	    $(IN_VENV) exec_nb $$page --dest $$page --exc_stop && $(IN_VENV) nbdev_clean --fname $$page \
	    || exit 1; done
	rm -rf _proc _docs
	$(IN_VENV) python -c "from nbdev.serve import proc_nbs; proc_nbs(n_workers=0)"
	cd _proc && $(QUARTO) render index.ipynb --to gfm --output README.md --log-level warning
	sed -E 's,\]\(([0-9a-z_/]+\.(ipynb|png)[)#]),](nbs/\1,g' _proc/_docs/README.md >README.md
	cd _proc && $(QUARTO) render --log-level warning
	mv _proc/_docs _docs
	$(IN_VENV) JSTDCI_SITE=_docs pytest -q tests/test_outputs.py tests/test_site.py

# The table of word vectors, from its teacher. It needs the encoder extra and the model hub.
vectors: .venv/ready
	$(IN_VENV) nbdev_test --path $(wildcard nbs/plumbing/text/*_distilling.ipynb) --flags slow --n_workers 0

quarto:
	@command -v quarto >/dev/null || test -x "$(QUARTO_ENV)/bin/quarto" \
	|| micromamba create -y -q -p "$(QUARTO_ENV)" -c conda-forge quarto=1.9 \
	|| { echo "The site needs Quarto. Install it, or micromamba, and run this again:"; \
	     echo "https://quarto.org/docs/get-started/"; exit 1; }

.venv-demo/ready: settings.ini setup.py
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	@touch $@

.venv/ready: settings.ini setup.py
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable ".[dev,distributed]"
	@touch $@
