modern: ## how much cache today's curves and the post-quantum schemes need
	@$(SETUP) libraries
	$(call sweep,modern)
	$(FIGURES) --report --brief

reference-modern:
	@$(SETUP) libraries
	rm -f results/$@.db
	$(call sweep,modern)
	$(FIGURES) --out results/reference/modern --format pdf,png,csv,md \
		--only modern-cache-needs,modern-cache-curves,modern-cache-sizes,modern-footprint \
		--only modern-amcl,modern-signing-spread,modern-signing-caches
