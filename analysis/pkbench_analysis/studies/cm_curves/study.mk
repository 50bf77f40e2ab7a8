cm-curves: ## what each step of generating a curve by complex multiplication costs
	@$(SETUP)
	$(call sweep,cm-curves)
	$(FIGURES) --only cm-curves,cm-curves-caches

reference-cm-curves:
	@$(SETUP)
	rm -f results/$@.db
	$(call sweep,cm-curves)
	$(FIGURES) --only cm-curves,cm-curves-caches --out results/reference/cm-curves --format pdf,png,csv,md
