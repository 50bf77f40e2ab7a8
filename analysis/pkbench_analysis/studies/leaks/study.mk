# One size of each program that has a secret.
LEAKING := dh.1024 dssign.1024 rsa?.1024 elg?.1024 ec-[deks]*.p192 ec-[deks]*.b163 eces-*.p192 \
	eces-*.b163 mibench-like x25519.mul ed25519.mul ecdsa-p256.sign rsa-2048.* bn254.pairing \
	ml-kem-512.* mlkem-native-512.* ml-dsa-44.[ks]* falcon-512.[ks]* slh-dsa-sha2-128f.[ks]* \
	p256-m4.[eks]* leak-cases
LEAKING_LIBRARIES := *.mul.1024 *.gcd.1024 *.inv.1024 *.exp65537.1024 *.exp.1024 \
	*.point-*.p256 *.point-*.b163

# Status 1 only says that there are leaks.
define survey_leaks
@$(SETUP) libraries c++
$(PKBENCH) leaks $(LEAKING:%=-w '%') --machine xscale,cortex-m3,cortex-m4 --build O0,O2,Os \
	--survey $(1) || test $$? = 1
$(PKBENCH) leaks $(LEAKING_LIBRARIES:%=-w '%') --survey $(1)/libraries || test $$? = 1
endef

leaks: ## where each workload's secrets decide its timing, by build and core
	$(call survey_leaks,results/leaks)

reference-leaks:
	$(call survey_leaks,results/reference/leaks)
