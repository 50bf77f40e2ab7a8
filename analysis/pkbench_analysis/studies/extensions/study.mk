EXTENSIONS_FIGURES := extensions-multiplier,extensions-risc-v,extensions-keccak

extensions: ## what a polynomial multiplier, Zbkb and Zbkc, and a Keccak accelerator buy
	@$(SETUP) libraries risc-v
	$(call sweep,extensions)
	$(FIGURES) --only $(EXTENSIONS_FIGURES)

reference-extensions:
	@$(SETUP) libraries risc-v
	rm -f results/$@.db
	$(call sweep,extensions)
	$(FIGURES) --only $(EXTENSIONS_FIGURES) \
		--out results/reference/extensions --format pdf,png,csv,md
