VALIDATION := $(basename $(notdir $(wildcard $(HERE)/experiments/*.toml)))
# `make reference` leaves this target out, since it needs gem5 and takes hours.
ON_REQUEST += reference-gem5

# Status 1 only says that a target for the error is missed.
reference-agreement:
	@$(SETUP)
	$(PKBENCH) validate --against results/reference/gem5.csv --out results/reference/gem5 || test $$? = 1
	rm results/reference/gem5/*.tex results/reference/gem5/*.svg

reference-rtl: ## compare the RISC-V cores with their RTL again; slow
	@$(SETUP) rtl libraries
	$(PKBENCH) validate --rtl --out results/reference/rtl || test $$? = 1
	rm results/reference/rtl/*.tex

# Its database is kept, so that only the points whose binary or machine has changed are run again.
reference-gem5: ## measure the validation points again; needs GEM5
	@$(SETUP) test
	$(call sweep,$(VALIDATION),--backend gem5)
	$(call sweep,$(VALIDATION),--backend fast)
	PYTHONPATH=tests $(BIN)/python -m support.gem5_rules
	$(PKBENCH) validate --db "$(DB)" --save results/reference/gem5.csv || test $$? = 1
	$(MAKE) reference-agreement
