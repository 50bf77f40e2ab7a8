designs: ## which cure for instruction stalls is best for its area
	@$(SETUP) libraries
	$(call sweep,designs)
	$(FIGURES) --only designs

reference-designs:
	@$(SETUP) libraries
	rm -f results/$@.db
	$(call sweep,designs)
	$(FIGURES) --only designs --out results/reference/designs --format pdf,png,csv,md
