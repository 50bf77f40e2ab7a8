cortex-m: ## what flash wait states cost ECC, RSA and the post-quantum schemes
	@$(SETUP) libraries
	$(call sweep,cortex-m)
	$(FIGURES) --only cortex-m

reference-cortex-m:
	@$(SETUP) libraries
	rm -f results/$@.db
	$(call sweep,cortex-m)
	$(FIGURES) --only cortex-m --out results/reference/cortex-m --format pdf,png,csv,md
