package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

const toolOptions = `<config>
  <cutter> <minimum_time_percentage>40</minimum_time_percentage> <maximum_time_percentage>60</maximum_time_percentage> </cutter>
  <filter> <states>Running</states> <types> <type>50000001-50000003</type> </types> <comms>1024</comms> </filter>
  <software_counters>
    <range> <count_events>50000001;50000002</count_events> <accum_events>42000050</accum_events> </range>
  </software_counters>
</config>
`

// tools measures the rewriting of a trace beside paramedir's.
func (b *bench) tools(ctx context.Context, t traceFile) error {
	if err := os.WriteFile(filepath.Join(b.scratch, "tools.xml"), []byte(toolOptions), 0o600); err != nil {
		return err
	}
	for _, tool := range []struct{ name, flag string }{{"Cut", "-c"}, {"Filter", "-f"}, {"Software counters", "-s"}} {
		run := func(program string, args ...string) (result, error) {
			cmd := exec.CommandContext(ctx, program, append(args, tool.flag, t.path, "tools.xml", "-o", "rewritten.prv")...)
			cmd.Dir = b.scratch
			cmd.Env = append(b.cacheEnv(), "HOME="+b.scratch)
			r, err := measure(cmd)
			return r, errors.Join(err, os.Remove(filepath.Join(b.scratch, "rewritten.prv")))
		}
		ours, err := median(b.runs, func() (result, error) {
			if err := b.clearIndexes(t); err != nil {
				return result{}, err
			}
			return run(b.program, "paramedir")
		})
		if err != nil {
			return err
		}
		var peer result
		if b.peer != "" {
			peer, err = median(b.peerRuns, func() (result, error) { return run(b.peer) })
			if err != nil {
				return err
			}
		}
		b.print(faster(tool.name+" from text", t, ours, "paramedir", peer))
	}
	return nil
}
