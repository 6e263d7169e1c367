package capture

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/prvlens/prvlens/internal/base/store"
	"github.com/prvlens/prvlens/internal/base/store/paged"
	"github.com/prvlens/prvlens/internal/base/wire"
	"github.com/prvlens/prvlens/parser/internal/importer"
)

// Several tasks share a folder by its files, in a round for each pass. The first round keeps
// what it has made of its files. From that, every task of the second makes the same plan,
// and then writes its own files. The last one also matches the messages of all.

const (
	readingRound = iota
	writingRound
	numRounds
)

// allCores says that one share keeps any node busy, as its files are read side by side.
const allCores = 1 << 20

// A firstPass is the notes of the first round.
type firstPass struct {
	files      []keptFile
	uses       []nameUse
	overflowed bool
	domains    map[string]uint32
	strings    int64
}

// A keptFile is a file after its first pass, with its lists in the part.
type keptFile struct {
	*File
	position  int // among the members
	items     paged.Packed[item, store.Attachment]
	works     paged.Packed[work, store.Attachment]
	flows     paged.Packed[flow, store.Attachment]
	endpoints paged.Packed[endpoint, store.Attachment]

	share      int               `wire:"-"`
	rangeTypes map[uint32]uint32 `wire:"-"` // from those of its share to those of the trace
}

// Split implements [importer.Splitter].
func (r *run) Split() (importer.Splitting, error) {
	if len(r.members) < 2 {
		return importer.Splitting{}, errors.New("is a capture in only one file")
	}
	return importer.Splitting{MaxShares: len(r.members), Rounds: numRounds, Cores: allCores}, nil
}

// fresh returns a run of the same files that has read nothing.
func (r *run) fresh() *run {
	return &run{
		fsys: r.fsys, path: r.path, members: r.members, cycleNotice: r.cycleNotice, source: r.source,
		communication: r.communication, names: newNameTable(),
	}
}

// ReadShare implements [importer.Splitter].
func (r *run) ReadShare(ctx context.Context, share importer.Share, out importer.Output) (result importer.Result, err error) {
	own := r.fresh()
	own.out.Builder = out.Builder
	// Some of the files make no partial trace.
	own.out.Advance = func(at importer.Position, _ *store.Writer) error {
		return out.Advance(importer.Position{Read: at.Read}, nil)
	}
	own.lists = newLists(ctx)
	defer own.lists.Close()
	if share.Round == readingRound {
		result.Notes, err = own.readShare(ctx, share)
	} else {
		result.Notes, err = own.writeShare(ctx, share)
	}
	if err != nil {
		return result, err
	}
	after, err := r.survey(ctx)
	result.Changed = after.Identity != r.source.Identity
	return result, err
}

func (r *run) readShare(ctx context.Context, share importer.Share) (notes []byte, _ error) {
	first, end := share.Of(int64(len(r.members)))
	files, err := r.readFiles(ctx, r.members[first:end])
	if err != nil {
		return nil, err
	}
	pass := firstPass{uses: slices.Collect(maps.Keys(r.names.uses)), overflowed: r.names.overflow != nil, domains: r.domains.types}
	pass.strings = r.out.Builder.Strings()
	for _, f := range files {
		kept := keptFile{File: f, position: slices.IndexFunc(r.members, func(m member) bool { return m.path == f.member.path })}
		if err := kept.pack(r.out.Builder); err != nil {
			return nil, err
		}
		pass.files = append(pass.files, kept)
	}
	return wire.Encode(pass)
}

func (k *keptFile) pack(b *store.Builder) error {
	var itemsErr, worksErr, flowsErr, endpointsErr error
	k.items, itemsErr = paged.Pack(k.File.items, b.Attach)
	k.works, worksErr = paged.Pack(k.File.works, b.Attach)
	k.flows, flowsErr = paged.Pack(k.File.flows, b.Attach)
	k.endpoints, endpointsErr = paged.Pack(k.File.endpoints, b.Attach)
	return cmp.Or(itemsErr, worksErr, flowsErr, endpointsErr)
}

// writeShare returns the warnings about messages as its notes.
func (r *run) writeShare(ctx context.Context, share importer.Share) (notes []byte, _ error) {
	var passes [][]byte
	for _, part := range share.Before {
		passes = append(passes, part.Notes)
	}
	kept, err := r.resume(passes)
	if err != nil {
		return nil, err
	}
	if err := r.addThreads(); err != nil {
		return nil, err
	}
	matches := share.Index == share.Count-1
	var own []*File
	for _, k := range kept {
		if !slices.Contains(r.files, k.File) {
			continue
		}
		isOwn := k.share == share.Index
		if err := k.unpack(share.Before[k.share].Records, isOwn, matches); err != nil {
			return nil, err
		}
		if isOwn {
			own = append(own, k.File)
		}
	}
	r.warnings = nil
	r.source.Size = 0 // The first round has counted the bytes.
	if err := r.writeFiles(ctx, own); err != nil {
		return nil, err
	}
	if err := r.writeMessages(ctx); err != nil {
		return nil, err
	}
	return wire.Encode(r.warnings)
}

// unpack brings back the lists of the file's records, or of its messages, or both.
func (k *keptFile) unpack(part *store.Store, withRecords, withMessages bool) error {
	var buffer []byte
	get := func(a store.Attachment) ([]byte, error) { return part.ReadAttachment(a, &buffer) }
	f := k.File
	var itemsErr, worksErr, flowsErr, endpointsErr error
	if withRecords {
		f.items, itemsErr = k.items.Unpack(f.run.lists, get)
		f.works, worksErr = k.works.Unpack(f.run.lists, get)
		f.flows, flowsErr = k.flows.Unpack(f.run.lists, get)
	}
	if len(k.rangeTypes) > 0 {
		f.items.Translate(func(it *item) { it.eventType = cmp.Or(k.rangeTypes[it.eventType], it.eventType) })
	}
	if withMessages {
		f.endpoints, endpointsErr = k.endpoints.Unpack(f.run.lists, get)
	}
	return cmp.Or(itemsErr, worksErr, flowsErr, endpointsErr)
}

// resume makes the plan from the notes of the first round. It returns all their files.
func (r *run) resume(notes [][]byte) (kept []keptFile, _ error) {
	var files []*File
	var strings int64
	for share, data := range notes {
		pass, err := wire.Decode[firstPass](data)
		if err != nil {
			return nil, err
		}
		rangeTypes := r.takeNames(&pass)
		for _, k := range pass.files {
			k.share = share
			k.rangeTypes = rangeTypes
			k.argumentsShift += strings
			k.restore(r)
			kept = append(kept, k)
			files = append(files, k.File)
		}
		strings += pass.strings
	}
	r.choose(files)
	if len(r.files) == 0 {
		return nil, nil
	}
	return kept, r.plan()
}

// takeNames adds the names and domains of a share to those of the run. It returns the new type of each domain's ranges.
func (r *run) takeNames(pass *firstPass) (rangeTypes map[uint32]uint32) {
	rangeTypes = map[uint32]uint32{}
	for _, domain := range slices.Sorted(maps.Keys(pass.domains)) {
		rangeTypes[pass.domains[domain]] = r.domains.typeOf(domain)
	}
	if pass.overflowed {
		r.names.overflowName()
	}
	for _, use := range pass.uses {
		use.name = r.names.adopt(use.name)
		use.eventType = cmp.Or(rangeTypes[use.eventType], use.eventType)
		r.names.uses[use] = true
	}
	return rangeTypes
}

// restore gives a decoded file what was left out of its notes.
func (k *keptFile) restore(r *run) {
	f := k.File
	f.run = r
	f.member = r.members[k.position]
	for i := 1; i < len(f.names.list); i++ {
		f.names.list[i].shared = r.names.adopt(f.names.list[i].shared)
	}
	labels := map[uint32]string{}
	for eventType, label := range f.labels {
		labels[cmp.Or(k.rangeTypes[eventType], eventType)] = label
	}
	f.labels = labels
	f.processes = nil
	for _, row := range f.rows {
		row.Process.file = f
	}
	f.listProcesses()
}

// Join implements [importer.Splitter].
func (r *run) Join(notes [][]byte, _ *store.Store) ([]importer.Warning, error) {
	whole := r.fresh()
	if _, err := whole.resume(notes[:len(notes)/numRounds]); err != nil {
		return nil, err
	}
	r.info = whole.info
	ofMessages, err := wire.Decode[[]importer.Warning](notes[len(notes)-1])
	return append(whole.warnings, ofMessages...), err
}
