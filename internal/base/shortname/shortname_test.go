package shortname

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

func asItIs(name string) string { return name }

func TestNamesKeepWhatTellsThemApart(t *testing.T) {
	const gemm = "sm90_xmma_gemm_bf16bf16_bf16f32_f32_%s_n_tilesize128x128x64_warpgroupsize1x1x1_execute"
	wants := map[string]string{
		"volta_sgemm_128x32_nn":                       "volta_sgemm_128x32_nn",
		"main loop (outer)":                           "main loop (outer)",
		"jacobi(float const*, float*, int)":           "jacobi",
		"stencil(double*) [clone .kd]":                "stencil",
		"void (anonymous namespace)::scan<4>(int*)":   "scan",
		"void lib::norm<float, 8>(float*)":            "norm<float>",
		"void lib::norm<double, 8>(double*)":          "norm<double>",
		"void a::pack(int*)":                          "pack<a>",
		"void b::pack(int*)":                          "pack<b>",
		"void tile<4, 8>()":                           "tile #1",
		"void tile<8, 4>()":                           "tile #2",
		"void cutlass::Kernel<lib::Attention<64> >()": "Kernel<Attention>",

		"std::enable_if<((8)>(0)), void>::type lib::fused<8>(long)":                       "fused",
		"void at::elementwise_kernel<4, at::BinaryFunctor<at::MulFunctor<float> > >(int)": "elementwise_kernel<MulFunctor>",

		fmt.Sprintf(gemm, "tn"): "sm90_xmma_gemm_bf16bf16_bf16f32…tn",
		fmt.Sprintf(gemm, "nt"): "sm90_xmma_gemm_bf16bf16_bf16f32…nt",
	}
	var names []string
	for name := range wants {
		names = append(names, name)
	}
	short := Of(names, asItIs)
	for name, want := range wants {
		if got := cmp.Or(short[name], name); got != want {
			t.Errorf("%s becomes %s, want %s", name, got, want)
		}
	}
}

func TestManyNamesStayDifferent(t *testing.T) {
	names := []string{"", "run", "<<", "))(", strings.Repeat("x", 200), strings.Repeat("x", 200) + "(int)"}
	for i := range 3000 {
		names = append(names, fmt.Sprintf("void ns::run<%d, %d, ns::Tile<%d> >(int)", i%10, i/10%10, i/100))
	}
	short := Of(names, asItIs)
	owners := map[string]string{}
	for _, name := range names {
		form := cmp.Or(short[name], name)
		if other, taken := owners[form]; taken {
			t.Fatalf("%q and %q both become %q", name, other, form)
		}
		owners[form] = name
	}
}
