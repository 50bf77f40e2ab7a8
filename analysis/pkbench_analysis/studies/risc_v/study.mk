risc-v: ## whether the paper's conclusions survive a change of instruction set
	@$(SETUP) risc-v
	$(call sweep,risc-v)
	$(FIGURES) --only risc-v-claims,risc-v-kernels

reference-risc-v:
	@$(SETUP) risc-v
	rm -f results/$@.db
	$(call sweep,risc-v)
	$(FIGURES) --only risc-v-claims,risc-v-kernels --out results/reference/risc-v --format pdf,png,csv,md
