package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A threadRecords holds the records of a thread, in file order.
type threadRecords struct {
	states   []State
	events   []Event
	messages []Message
}

// A filler writes random records and remembers them.
type filler struct {
	*rand.Rand
	writer  *Writer
	written []threadRecords
	lines   []uint32 // by thread
}

func newFiller(seed uint64, b *Builder, threads int) *filler {
	return &filler{
		Rand:    rand.New(rand.NewPCG(seed, 0)),
		writer:  b.NewWriter(),
		written: make([]threadRecords, threads),
		lines:   make([]uint32, threads),
	}
}

func (f *filler) order(thread int) uint32 {
	f.lines[thread]++
	return f.lines[thread] - 1
}

// Numbers have all sizes that their fields allow.
func (f *filler) time() int64  { return f.Int64N(1<<61+1) >> f.IntN(62) }
func (f *filler) value() int64 { return int64(f.Uint64()) >> f.IntN(64) }
func (f *filler) cpu() uint32  { return f.Uint32N(MaxCPU+1) >> f.IntN(32) }

func (f *filler) fill(t testing.TB, lines int) {
	t.Helper()
	for range lines {
		thread := f.IntN(len(f.written))
		cpu := f.cpu()
		time := f.time()
		own := &f.written[thread]
		switch f.IntN(3) {
		case 0:
			s := State{Begin: time, End: []int64{-1, time, time + f.time()/2}[f.IntN(3)], Value: f.Uint32(), CPU: cpu, Order: f.order(thread)}
			f.writer.State(thread, cpu, s.Begin, s.End, s.Value)
			own.states = append(own.states, s)
		case 1:
			var pairs []int64
			order := f.order(thread)
			for pair := range 1 + f.Uint32N(5) {
				// There are more types than a mask has bits.
				e := Event{Time: time, Value: f.value(), Type: math.MaxUint32 - f.Uint32N(100), CPU: cpu, Order: order, Pair: pair}
				pairs = append(pairs, int64(e.Type), e.Value)
				own.events = append(own.events, e)
			}
			f.writer.Events(thread, cpu, time, pairs)
		default:
			to := f.IntN(len(f.written))
			m := Message{
				LogicalSend: time, PhysicalSend: f.time(), LogicalRecv: f.time(), PhysicalRecv: f.time(),
				Size: f.value(), Tag: f.value(), From: int32(thread), To: int32(to), FromCPU: cpu, ToCPU: f.cpu(),
				Kind: LinkKind(f.IntN(3)),
			}
			f.writer.Message(&m)
			m.Order = f.order(thread)
			m.Outgoing = true
			own.messages = append(own.messages, m)
			m.Order = f.order(to)
			m.Outgoing = false
			f.written[to].messages = append(f.written[to].messages, m)
		}
	}
	f.writer.Stage()
	if err := f.writer.Flush(); err != nil {
		t.Fatal(err)
	}
}

func readAll(s *Store) (all []threadRecords, err error) {
	everything := s.Select(func(uint32) bool { return true })
	for thread := range s.Threads() {
		blocks := s.Thread(thread)
		var c threadRecords
		for _, b := range blocks.States {
			c.states, err = s.AppendStates(c.states, b)
			if err != nil {
				return nil, err
			}
		}
		for _, b := range blocks.Events {
			c.events, err = s.AppendEvents(c.events, b, everything)
			if err != nil {
				return nil, err
			}
		}
		for _, b := range blocks.Messages {
			c.messages, err = s.AppendMessages(c.messages, thread, b)
			if err != nil {
				return nil, err
			}
		}
		slices.SortStableFunc(c.states, func(a, b State) int { return cmp.Compare(a.Order, b.Order) })
		slices.SortStableFunc(c.events, func(a, b Event) int { return cmp.Compare(a.Order, b.Order) })
		slices.SortStableFunc(c.messages, func(a, b Message) int { return cmp.Compare(a.Order, b.Order) })
		all = append(all, c)
	}
	return all, nil
}

func wantContents(t *testing.T, s *Store, want []threadRecords) {
	t.Helper()
	if got, err := readAll(s); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got the error %v and\n%v\nwant\n%v", err, got, want)
	}
}

func snapshot(t testing.TB, b *Builder) *Store {
	t.Helper()
	s, err := b.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSnapshotsKeepWhatTheyHad(t *testing.T) {
	for seed, stageSize := range []int{1, 9, 50, 1000, 1 << 15} {
		b := NewBuilder(new(Memory), 4, stageSize)
		f := newFiller(uint64(seed), b, 4)
		f.fill(t, 2000)
		early := snapshot(t, b)
		earlyContents := slices.Clone(f.written)
		f.fill(t, 2000)
		wantContents(t, snapshot(t, b), f.written)
		wantContents(t, early, earlyContents)
	}
}

func TestThreadsThatShareAStage(t *testing.T) {
	// The last group is incomplete, and the last case has the largest groups.
	for _, threads := range []int{maxStages + 1, 301, maxStages<<groupBits + 77} {
		for _, share := range []int{1, 20, 600} {
			b := NewBuilder(new(Memory), threads, share)
			f := newFiller(uint64(share), b, threads)
			f.fill(t, 5000)
			snapshot(t, b)
			f.fill(t, 5000)
			wantContents(t, snapshot(t, b), f.written)
		}
	}
}

func TestSelectionPicksItsTypes(t *testing.T) {
	b := NewBuilder(new(Memory), 1, 40)
	f := newFiller(1, b, 1)
	f.fill(t, 2000)
	s := snapshot(t, b)
	for _, eventType := range s.EventTypes() {
		selection := s.Select(func(other uint32) bool { return other == eventType })
		var got []Event
		for _, block := range s.Thread(0).Events {
			got, _ = s.AppendEvents(got, block, selection)
		}
		slices.SortStableFunc(got, func(a, b Event) int { return cmp.Compare(a.Order, b.Order) })
		want := slices.DeleteFunc(slices.Clone(f.written[0].events), func(e Event) bool { return e.Type != eventType })
		if !slices.Equal(got, want) {
			t.Fatalf("type %d: got %v, want %v", eventType, got, want)
		}
	}
}

var someLabel = Label{Identity: "source", Description: []byte("a warning")}

func buildIndex(t testing.TB, lines int) (index []byte, built *Store, written []threadRecords) {
	t.Helper()
	file := new(Memory)
	b := NewBuilder(file, 3, 60)
	f := newFiller(2, b, 3)
	f.fill(t, lines)
	_, err := b.AddString("a string")
	check(t, err)
	built = snapshot(t, b)
	if err := built.WriteDirectory(t.Context(), file, someLabel); err != nil {
		t.Fatal(err)
	}
	return file.data, built, f.written
}

func openBytes(index []byte) (*Store, Label, error) {
	return OpenIndex(context.Background(), &Memory{data: index}, int64(len(index)))
}

func TestIndexHoldsTheStore(t *testing.T) {
	index, built, written := buildIndex(t, 1000)
	s, label, err := openBytes(index)
	if err != nil || !reflect.DeepEqual(label, someLabel) {
		t.Fatalf("got the label %v and the error %v", label, err)
	}
	wantContents(t, s, written)
	if s.End != built.End || s.Counts != built.Counts || !reflect.DeepEqual(threadsOf(s), threadsOf(built)) {
		t.Error("the directory differs from the one written")
	}
	for thread, c := range written {
		for _, state := range c.states {
			if on := slices.Contains(s.ThreadsOn(state.CPU), thread); on != (state.CPU != 0) {
				t.Fatalf("thread %d has a state on CPU %d, which has %v", thread, state.CPU, s.ThreadsOn(state.CPU))
			}
		}
	}
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	index, _, _ := buildIndex(t, 40)
	for i := range index {
		if _, _, err := openBytes(index[:i]); err == nil {
			t.Fatalf("the first %d of %d bytes open", i, len(index))
		}
		damaged := bytes.Clone(index)
		damaged[i] ^= 1 << (i % 8)
		if s, _, err := openBytes(damaged); err == nil {
			_, recordsErr := readAll(s)
			_, stringErr := s.Text(1)
			if err := errors.Join(recordsErr, stringErr); !errors.Is(err, ErrDamaged) {
				t.Fatalf("with byte %d of %d changed, got the error %v", i, len(index), err)
			}
		}
	}
}

type fullFile struct{ Memory }

var errFull = errors.New("no space left")

func (*fullFile) Write([]byte) (int, error) { return 0, errFull }

func TestRefusedWriteIsAWriteError(t *testing.T) {
	b := NewBuilder(new(fullFile), 1, 1000)
	newFiller(1, b, 1).fill(t, 5)
	_, err := b.Snapshot()
	if _, ok := errors.AsType[*WriteError](err); !ok || !errors.Is(err, errFull) {
		t.Errorf("got the error %v", err)
	}
}

type panickingFile struct{ Memory }

func (*panickingFile) Write([]byte) (int, error) { panic("out of order") }

func TestPanicWhilePackingIsAnError(t *testing.T) {
	b := NewBuilder(new(panickingFile), 1, 1000)
	newFiller(1, b, 1).fill(t, 5)
	if _, err := b.Snapshot(); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got the error %v", err)
	}
}

type staleFile struct{ Memory }

func (*staleFile) ReadAt([]byte, int64) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: "index", Err: syscall.ESTALE}
}

func TestStaleHandleIsExplained(t *testing.T) {
	b := NewBuilder(new(staleFile), 1, 1000)
	newFiller(1, b, 1).fill(t, 5)
	if _, err := readAll(snapshot(t, b)); !errors.Is(err, ErrEvicted) {
		t.Errorf("got the error %v", err)
	}
}

func TestDirectoryIsCancelled(t *testing.T) {
	index, built, _ := buildIndex(t, 40)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := built.WriteDirectory(ctx, new(Memory), someLabel); !errors.Is(err, context.Canceled) {
		t.Errorf("writing gave the error %v", err)
	}
	if _, _, err := OpenIndex(ctx, &Memory{data: index}, int64(len(index))); !errors.Is(err, context.Canceled) {
		t.Errorf("reading gave the error %v", err)
	}
}

func threadsOf(s *Store) (threads []*Thread) {
	for thread := range s.Threads() {
		threads = append(threads, s.Thread(thread))
	}
	return threads
}
