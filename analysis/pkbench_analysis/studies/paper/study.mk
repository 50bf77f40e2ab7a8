paper: ## the paper's sweep, its figures and a report
	@$(SETUP)
	$(call sweep,paper security-levels)
	$(FIGURES) --report --brief

reference-paper:
	@$(SETUP)
	rm -f results/$@.db
	$(call sweep,paper security-levels)
	$(PKBENCH) export --db "$(DB)" --compact --out results/reference/results.csv
	$(call sweep,seeds code-density cache-grid associativity line-size)
	$(FIGURES) --out results/reference --format pdf,png,csv,md
