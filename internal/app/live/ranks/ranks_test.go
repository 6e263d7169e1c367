package ranks

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestTheLauncherNumbersARankBeforeSlurmDoes(t *testing.T) {
	for _, name := range []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK"} {
		environment := map[string]string{name: "5", "SLURM_PROCID": "1"}
		if number, _, _ := numberingIn(func(name string) string { return environment[name] }); number != 5 {
			t.Errorf("with %v the rank is %d, want 5", environment, number)
		}
	}
}

func TestAStepGetsSlurmsNameForAHost(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Slurm runs only on Linux")
	}
	folder := t.TempDir()
	const script = "#!/bin/sh\n[ \"$*\" = 'show aliases ip-7' ] && echo compute-1\n"
	if err := os.WriteFile(filepath.Join(folder, "scontrol"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder)
	for host, want := range map[string]string{"ip-7": "--nodelist=compute-1", "n2": "--nodelist=n2"} {
		if args := NodeCommand(t.Context(), "4711", host, "true").Args; !slices.Contains(args, want) {
			t.Errorf("%s is reached by %q, want %s", host, args, want)
		}
	}
}
