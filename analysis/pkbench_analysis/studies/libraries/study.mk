libraries: ## which of eight multiprecision libraries is fastest
	@$(SETUP) libraries c++
	$(call sweep,libraries)
	$(FIGURES) --report --brief

reference-libraries:
	@$(SETUP) libraries c++
	rm -f results/$@.db
	$(call sweep,libraries)
	$(FIGURES) --out results/reference/libraries --format png,csv,md
