package dmath

// TestTables derives every number in this file again, with math/big.

// Constants in parts. The leading parts are short, so that their multiples are exact.
const (
	ln2Hi = 0x1.62e42fefap-01
	ln2Lo = 0x1.cf79abc9e3b3ap-40

	quarterTurn1 = 0x1.921fb544p+00
	quarterTurn2 = 0x1.0b4611a6p-34
	quarterTurn3 = 0x1.3198a2ep-69
	quarterTurn4 = 0x1.b839a252049c1p-104

	halfPiHi = 0x1.921fb54442d18p+00
	halfPiLo = 0x1.1a62633145c07p-54
)

// exp2Table holds 2^(j/32).
var exp2Table = [32]wide{
	{0x1p+00, 0}, {0x1.059b0d3158574p+00, 0x1.d73e2a475b465p-55},
	{0x1.0b5586cf9890fp+00, 0x1.8a62e4adc610bp-54}, {0x1.11301d0125b51p+00, -0x1.6c51039449b3ap-54},
	{0x1.172b83c7d517bp+00, -0x1.19041b9d78a76p-55}, {0x1.1d4873168b9aap+00, 0x1.e016e00a2643cp-54},
	{0x1.2387a6e756238p+00, 0x1.9b07eb6c70573p-54}, {0x1.29e9df51fdee1p+00, 0x1.612e8afad1255p-55},
	{0x1.306fe0a31b715p+00, 0x1.6f46ad23182e4p-55}, {0x1.371a7373aa9cbp+00, -0x1.63aeabf42eae2p-54},
	{0x1.3dea64c123422p+00, 0x1.ada0911f09ebcp-55}, {0x1.44e086061892dp+00, 0x1.89b7a04ef80dp-59},
	{0x1.4bfdad5362a27p+00, 0x1.d4397afec42e2p-56}, {0x1.5342b569d4f82p+00, -0x1.07abe1db13cadp-55},
	{0x1.5ab07dd485429p+00, 0x1.6324c054647adp-54}, {0x1.6247eb03a5585p+00, -0x1.383c17e40b497p-54},
	{0x1.6a09e667f3bcdp+00, -0x1.bdd3413b26456p-54}, {0x1.71f75e8ec5f74p+00, -0x1.16e4786887a99p-55},
	{0x1.7a11473eb0187p+00, -0x1.41577ee04992fp-55}, {0x1.82589994cce13p+00, -0x1.d4c1dd41532d8p-54},
	{0x1.8ace5422aa0dbp+00, 0x1.6e9f156864b27p-54}, {0x1.93737b0cdc5e5p+00, -0x1.75fc781b57ebcp-57},
	{0x1.9c49182a3f09p+00, 0x1.c7c46b071f2bep-56}, {0x1.a5503b23e255dp+00, -0x1.d2f6edb8d41e1p-54},
	{0x1.ae89f995ad3adp+00, 0x1.7a1cd345dcc81p-54}, {0x1.b7f76f2fb5e47p+00, -0x1.5584f7e54ac3bp-56},
	{0x1.c199bdd85529cp+00, 0x1.11065895048ddp-55}, {0x1.cb720dcef9069p+00, 0x1.503cbd1e949dbp-56},
	{0x1.d5818dcfba487p+00, 0x1.2ed02d75b3707p-55}, {0x1.dfc97337b9b5fp+00, -0x1.1a5cd4f184b5cp-54},
	{0x1.ea4afa2a490dap+00, -0x1.e9c23179c2893p-54}, {0x1.f50765b6e454p+00, 0x1.9d3e12dd8a18bp-54},
}

// atanTable holds atan(j/16).
var atanTable = [17]wide{
	{0, 0}, {0x1.ff55bb72cfdeap-05, -0x1.c934d86d23f1dp-60},
	{0x1.fd5ba9aac2f6ep-04, -0x1.cd37686760c17p-59}, {0x1.7b97b4bce5b02p-03, 0x1.347b0b4f881cap-58},
	{0x1.f5b75f92c80ddp-03, 0x1.8ab6e3cf7afbdp-57}, {0x1.362773707ebccp-02, -0x1.963a544b672d8p-57},
	{0x1.6f61941e4def1p-02, -0x1.c63aae6f6e918p-56}, {0x1.a64eec3cc23fdp-02, -0x1.24dec1b50b7ffp-56},
	{0x1.dac670561bb4fp-02, 0x1.a2b7f222f65e2p-56}, {0x1.0657e94db30dp-01, -0x1.d5b495f6349e6p-56},
	{0x1.1e00babdefeb4p-01, -0x1.928df287a668fp-58}, {0x1.345f01cce37bbp-01, 0x1.1021137c71102p-55},
	{0x1.4978fa3269ee1p-01, 0x1.2419a87f2a458p-56}, {0x1.5d58987169b18p-01, 0x1.0028e4bc5e7cap-57},
	{0x1.700a7c5784634p-01, -0x1.8c34d25aadef6p-56}, {0x1.819d0b7158a4dp-01, -0x1.bf76229d3b917p-56},
	{0x1.921fb54442d18p-01, 0x1.1a62633145c07p-55},
}

// twoOverPi holds the bits of 2/π, after one word for the integer part.
var twoOverPi = [20]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// logTable is indexed by the first 7 fraction bits of m, in [0.75, 1.5). It holds a short number
// near 1/m, for which m*inverse - 1 is a float64 of at most 2⁻⁷, and -log(inverse) in two parts.
var logTable = [128]struct{ inverse, hi, lo float64 }{
	{0x1p+00, 0, 0}, {0x1.fap-01, 0x1.82448a38p-07, 0x1.14554412c584ep-40},
	{0x1.f6p-01, 0x1.432a9258p-06, 0x1.80cc09cc9431cp-38}, {0x1.f2p-01, 0x1.c63d2ecp-06, 0x1.4aaf18c7f3d66p-38},
	{0x1.eep-01, 0x1.252f32f8p-05, 0x1.a307d35c0436dp-38}, {0x1.eap-01, 0x1.67c94f2ep-05, -0x1.6894f7df60cd8p-38},
	{0x1.e8p-01, 0x1.894aa14ap-05, -0x1.32f32ba0b44dp-43}, {0x1.e4p-01, 0x1.ccb73cdep-05, -0x1.269a3c91f60ap-40},
	{0x1.ep-01, 0x1.08598b5ap-04, -0x1.c5f9775c02641p-40}, {0x1.dcp-01, 0x1.2aa04a44p-04, 0x1.c5e922ea2c72dp-38},
	{0x1.dap-01, 0x1.3bdf5a7dp-04, 0x1.ee642f52eda77p-40}, {0x1.d6p-01, 0x1.5e95a4d9p-04, 0x1.e472df38745c6p-38},
	{0x1.d2p-01, 0x1.8197e2f4p-04, 0x1.c7e0373e5bff8p-41}, {0x1.dp-01, 0x1.9335e5d6p-04, -0x1.ad9dd478a857p-38},
	{0x1.ccp-01, 0x1.b6ac88dbp-04, -0x1.527210057eed2p-39}, {0x1.c8p-01, 0x1.da727638p-04, 0x1.11a89401fa717p-38},
	{0x1.c6p-01, 0x1.ec739831p-04, -0x1.7bb80d15fcc8cp-38}, {0x1.c2p-01, 0x1.08598b5ap-03, -0x1.c5f9775c02641p-39},
	{0x1.cp-01, 0x1.1178e8228p-03, -0x1.b8421cc74be04p-43}, {0x1.bcp-01, 0x1.23d712a48p-03, 0x1.c201a471fa7bfp-39},
	{0x1.bap-01, 0x1.2d1610c88p-03, -0x1.7ec6293347e4bp-39}, {0x1.b6p-01, 0x1.3fb45a598p-03, 0x1.28cb89e06572bp-39},
	{0x1.b4p-01, 0x1.4913d833p-03, 0x1.dab06f2a9fb6dp-38}, {0x1.bp-01, 0x1.5bf406b58p-03, -0x1.e127023eb6898p-38},
	{0x1.aep-01, 0x1.6574ebe9p-03, -0x1.f663074d3c3d2p-38}, {0x1.aap-01, 0x1.7898d8548p-03, -0x1.d9c6610709143p-38},
	{0x1.a8p-01, 0x1.823c1655p-03, 0x1.a3c1bb734c63dp-39}, {0x1.a6p-01, 0x1.8beafeb38p-03, 0x1.fd18556aa2da6p-40},
	{0x1.a2p-01, 0x1.9f6c40708p-03, 0x1.2cc826b432c0cp-40}, {0x1.ap-01, 0x1.a93ed3c88p-03, 0x1.6cf1b795f53bdp-38},
	{0x1.9ep-01, 0x1.b31d85758p-03, 0x1.e71e53958a98fp-38}, {0x1.9ap-01, 0x1.c6ffbc6fp-03, 0x1.ee138d3a69d43p-44},
	{0x1.98p-01, 0x1.d1037f268p-03, -0x1.50c253f3adb7bp-38}, {0x1.96p-01, 0x1.db13db0d8p-03, -0x1.bb5fe55ee2b6p-38},
	{0x1.94p-01, 0x1.e530effe8p-03, -0x1.dfdbdbb13f7c1p-40}, {0x1.9p-01, 0x1.f991c6cbp-03, 0x1.d9bcbecca0cdfp-38},
	{0x1.8ep-01, 0x1.01eae5628p-02, -0x1.396f08c1485e9p-38}, {0x1.8cp-01, 0x1.07138604cp-02, 0x1.5862736c5bb54p-38},
	{0x1.8ap-01, 0x1.0c42d676p-02, 0x1.62e31162c79d6p-38}, {0x1.88p-01, 0x1.1178e8228p-02, -0x1.b8421cc74be04p-42},
	{0x1.84p-01, 0x1.1bf99635cp-02, -0x1.946b2255d7085p-38}, {0x1.82p-01, 0x1.214456d1p-02, -0x1.472bc10a2dca3p-38},
	{0x1.8p-01, 0x1.269621134p-02, 0x1.b724f077d6ecfp-39}, {0x1.7ep-01, 0x1.2bef07cdcp-02, 0x1.26a73e9294014p-39},
	{0x1.7cp-01, 0x1.314f1e1d4p-02, -0x1.46389eb4c84f3p-39}, {0x1.7ap-01, 0x1.36b6776cp-02, -0x1.eee91324f0e88p-38},
	{0x1.78p-01, 0x1.3c2527734p-02, -0x1.9cf895693f285p-39}, {0x1.76p-01, 0x1.419b423d4p-02, 0x1.e8c721b76487p-38},
	{0x1.74p-01, 0x1.4718dc27p-02, 0x1.c41b063ed3053p-38}, {0x1.72p-01, 0x1.4c9e09e18p-02, -0x1.a7882246c2b63p-39},
	{0x1.7p-01, 0x1.522ae0738p-02, 0x1.47af9c205931dp-39}, {0x1.6ep-01, 0x1.57bf753c8p-02, 0x1.a3f5bdbdcba82p-39},
	{0x1.6cp-01, 0x1.5d5bddf58p-02, 0x1.5f2fa6afbadcdp-38}, {0x1.6ap-01, 0x1.630030b3cp-02, -0x1.53b6c47ce635cp-38},
	{0x1.68p-01, 0x1.68ac83e9cp-02, 0x1.a8506993ab75dp-40}, {0x1.66p-01, 0x1.6e60ee6bp-02, -0x1.cd1bd3507bba5p-39},
	{0x1.64p-01, 0x1.741d876c8p-02, -0x1.844e9ed6c473fp-38}, {0x1.62p-01, 0x1.79e26687cp-02, 0x1.f67b1f4bbf45ep-39},
	{0x1.6p-01, 0x1.7fafa3bd8p-02, 0x1.51bede6fdb533p-42}, {0x1.5ep-01, 0x1.85855776cp-02, 0x1.cbfaade6666efp-38},
	{0x1.5cp-01, 0x1.8b639a88cp-02, -0x1.a416b87979c12p-39}, {0x1.5ap-01, 0x1.914a8635cp-02, -0x1.2ecd6a5dcc61p-43},
	{0x1.58p-01, 0x1.973a34314p-02, -0x1.52a46274a05b4p-39}, {0x1.56p-01, 0x1.9d32bea14p-02, 0x1.ed3b0c3de5e7fp-38},
	{0x1.54p+00, -0x1.22941fbdp-02, 0x1.0d34bb7af584bp-39}, {0x1.52p+00, -0x1.1c898c168p-02, -0x1.99fafbc68e754p-38},
	{0x1.5p+00, -0x1.1675cabacp-02, 0x1.67c7f18ce0aa4p-40}, {0x1.5p+00, -0x1.1675cabacp-02, 0x1.67c7f18ce0aa4p-40},
	{0x1.4ep+00, -0x1.1058bf9bp-02, 0x1.b52ae7605f54bp-38}, {0x1.4cp+00, -0x1.0a324e274p-02, 0x1.bc728230217fap-40},
	{0x1.4ap+00, -0x1.0402594b4p-02, -0x1.a081b5c4f7a17p-39}, {0x1.48p+00, -0x1.fb9186d6p-03, 0x1.c1d572aab993dp-39},
	{0x1.46p+00, -0x1.ef0adcbep-03, 0x1.d364d6f390d5ep-38}, {0x1.46p+00, -0x1.ef0adcbep-03, 0x1.d364d6f390d5ep-38},
	{0x1.44p+00, -0x1.e27076e28p-03, -0x1.7972f4f543fffp-38}, {0x1.42p+00, -0x1.d5c216b5p-03, 0x1.11ba91bbca682p-41},
	{0x1.4p+00, -0x1.c8ff7c798p-03, -0x1.4d10d612ec0f8p-38}, {0x1.3ep+00, -0x1.bc286743p-03, 0x1.3994eb0318bb8p-38},
	{0x1.3ep+00, -0x1.bc286743p-03, 0x1.3994eb0318bb8p-38}, {0x1.3cp+00, -0x1.af3c94e8p-03, -0x1.7fe5b19cc0327p-40},
	{0x1.3ap+00, -0x1.a23bc1fep-03, -0x1.5ab18c9b88d84p-38}, {0x1.38p+00, -0x1.9525a9cf8p-03, 0x1.d4a5c4df67c56p-38},
	{0x1.38p+00, -0x1.9525a9cf8p-03, 0x1.d4a5c4df67c56p-38}, {0x1.36p+00, -0x1.87fa0652p-03, -0x1.922120401203p-40},
	{0x1.34p+00, -0x1.7ab89021p-03, -0x1.b21237c6d65adp-40}, {0x1.32p+00, -0x1.6d60fe718p-03, -0x1.d21c8d54765c5p-39},
	{0x1.32p+00, -0x1.6d60fe718p-03, -0x1.d21c8d54765c5p-39}, {0x1.3p+00, -0x1.5ff3070a8p-03, 0x1.b0b0de3077d7ep-41},
	{0x1.2ep+00, -0x1.526e5e3ap-03, -0x1.b437a2e401d6ep-39}, {0x1.2ep+00, -0x1.526e5e3ap-03, -0x1.b437a2e401d6ep-39},
	{0x1.2cp+00, -0x1.44d2b6cc8p-03, -0x1.be8f33e9eca88p-38}, {0x1.2ap+00, -0x1.371fc202p-03, 0x1.708bc432693aap-39},
	{0x1.2ap+00, -0x1.371fc202p-03, 0x1.708bc432693aap-39}, {0x1.28p+00, -0x1.29552f82p-03, 0x1.5b967f4471dfcp-44},
	{0x1.26p+00, -0x1.1b72ad53p-03, 0x1.30bfadf3f72e3p-40}, {0x1.26p+00, -0x1.1b72ad53p-03, 0x1.30bfadf3f72e3p-40},
	{0x1.24p+00, -0x1.0d77e7cdp-03, -0x1.1cb2cd2ee2f48p-40}, {0x1.22p+00, -0x1.fec9131ep-04, 0x1.055155746b998p-38},
	{0x1.22p+00, -0x1.fec9131ep-04, 0x1.055155746b998p-38}, {0x1.2p+00, -0x1.e27076e3p-04, 0x1.434685855ep-38},
	{0x1.1ep+00, -0x1.c5e548f6p-04, 0x1.0e2f3a8a7a042p-38}, {0x1.1ep+00, -0x1.c5e548f6p-04, 0x1.0e2f3a8a7a042p-38},
	{0x1.1cp+00, -0x1.a926d3a5p-04, 0x1.4aa726bd0b756p-38}, {0x1.1cp+00, -0x1.a926d3a5p-04, 0x1.4aa726bd0b756p-38},
	{0x1.1ap+00, -0x1.8c345d63p-04, -0x1.9b20f5acb42a6p-40}, {0x1.18p+00, -0x1.6f0d28aep-04, -0x1.5ad2e6f9266e8p-38},
	{0x1.18p+00, -0x1.6f0d28aep-04, -0x1.5ad2e6f9266e8p-38}, {0x1.16p+00, -0x1.51b073fp-04, -0x1.860fda49e39a2p-38},
	{0x1.16p+00, -0x1.51b073fp-04, -0x1.860fda49e39a2p-38}, {0x1.14p+00, -0x1.341d7962p-04, 0x1.0b8bdb599f228p-38},
	{0x1.12p+00, -0x1.16536eeap-04, -0x1.bd7074312e0bap-39}, {0x1.12p+00, -0x1.16536eeap-04, -0x1.bd7074312e0bap-39},
	{0x1.1p+00, -0x1.f0a30c02p-05, 0x1.d3ab33d066d1dp-38}, {0x1.1p+00, -0x1.f0a30c02p-05, 0x1.d3ab33d066d1dp-38},
	{0x1.0ep+00, -0x1.b42dd712p-05, 0x1.a3904f5cbace1p-39}, {0x1.0ep+00, -0x1.b42dd712p-05, 0x1.a3904f5cbace1p-39},
	{0x1.0cp+00, -0x1.77458f64p-05, 0x1.a460773961abcp-38}, {0x1.0ap+00, -0x1.39e87bap-05, 0x1.42a056fea4dfdp-41},
	{0x1.0ap+00, -0x1.39e87bap-05, 0x1.42a056fea4dfdp-41}, {0x1.08p+00, -0x1.f829b0e8p-06, 0x1.f33fecc1c0fb1p-40},
	{0x1.08p+00, -0x1.f829b0e8p-06, 0x1.f33fecc1c0fb1p-40}, {0x1.06p+00, -0x1.7b91b07cp-06, -0x1.5b11aa927f54cp-38},
	{0x1.06p+00, -0x1.7b91b07cp-06, -0x1.5b11aa927f54cp-38}, {0x1.04p+00, -0x1.fc0a8b1p-07, 0x1.fe0e183092c59p-42},
	{0x1.04p+00, -0x1.fc0a8b1p-07, 0x1.fe0e183092c59p-42}, {0x1.02p+00, -0x1.fe02a6bp-08, -0x1.06788fc376904p-40},
	{0x1.02p+00, -0x1.fe02a6bp-08, -0x1.06788fc376904p-40}, {0x1p+00, 0, 0},
}
