package stack

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestCutAtMPI(t *testing.T) {
	caller := Frame{Function: "mpi_exchange", File: "/src/a.f90", Line: 7, Library: "app"}
	polling := Frame{Function: "opal_progress", Library: "libopen-pal.so.40"}
	for want, inner := range map[string]Stack{
		"MPI_Recv":      {{Function: "PMPI_Recv"}},
		"MPI_Allreduce": {{Function: "MPI_Allreduce", Library: "libmpi.so.40"}, {Function: "MPI_ALLREDUCE", Library: "libmpi_mpifh.so.40"}},
		"MPI_Comm_dup":  {{Function: "ompi_comm_dup_f", Library: "libmpi_mpifh.so.40"}},
		"MPI_Waitall":   {{Function: "pmpi_waitall_f08ts_", Library: "libmpichfort.so.12"}},
		"MPI_Send":      {{Function: "MPI_Send", Library: "libmpich.so.12"}, {Function: "libmpichfort.so.12+0x10", Library: "libmpichfort.so.12"}},
		"MPI":           {{Function: "libmpich.so.12+0x10", Library: "libmpich.so.12"}},
	} {
		cut := append(append(Stack{polling}, inner...), caller).CutAtMPI()
		if len(cut) != 2 || cut[0].Function != want || cut[1] != caller || !cut.InMPI() {
			t.Errorf("%v was cut to %v, want %s and its caller", inner, cut, want)
		}
	}
	if own := (Stack{caller}); own.InMPI() || !reflect.DeepEqual(own.CutAtMPI(), own) {
		t.Error("a function of the program was taken for MPI's")
	}
}

func TestMergePutsTheRarestFirst(t *testing.T) {
	at := func(line int) Stack { return Stack{{Function: "main", File: "a.c", Line: line}} }
	got := Merge(map[int]Stack{0: at(1), 1: at(1), 2: at(1), 3: at(3), 4: at(2), 5: at(1)})
	want := []Group{{[]int{3}, at(3)}, {[]int{4}, at(2)}, {[]int{0, 1, 2, 5}, at(1)}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWho(t *testing.T) {
	for want, ranks := range map[string][]int{"rank 3": {3}, "ranks 0-2, 5": {5, 0, 1, 2}, "ranks 1, 3-4": {1, 3, 4}} {
		if got := Who(ranks); got != want {
			t.Errorf("%v: got %q, want %q", ranks, got, want)
		}
	}
}

func TestUnknownLineIsNull(t *testing.T) {
	got, err := json.Marshal(Frame{Function: "MPI_Recv"})
	if want := `{"function":"MPI_Recv","file":null,"line":null,"library":null}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
