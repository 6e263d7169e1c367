package workbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/prvlens/prvlens/internal/app/engine"
	"github.com/prvlens/prvlens/internal/app/remote"
	"github.com/prvlens/prvlens/ui/internal/kit"
)

const installLabel = "Copy prvlens there"

// explain returns the text of an error for the window, which has buttons where the commands have flags.
func explain(err error) (text string, canInstall bool) {
	e, ok := errors.AsType[*remote.Error](err)
	switch {
	case !ok:
		return err.Error(), false
	case e.CanInstall:
		return fmt.Sprintf("%s: %s\nName its program or setup for the connection, or copy prvlens to %s there.", e.Host, e.Text, remote.InstallFolder), true
	case e.WantedArchive != "":
		return fmt.Sprintf("%s: %s\nName its program or setup for the connection, or copy prvlens there from %s.", e.Host, e.Text, e.WantedArchive), true
	}
	return e.Error(), false
}

func isConnected() bool { return len(engine.ConnectedHosts()) > 0 }

// disconnect frees the jobs of all hosts, also of those whose traces have been closed.
func (w *Workbench) disconnect() {
	w.startJob("Disconnecting", func(context.Context, func(string)) error {
		for _, host := range engine.ConnectedHosts() {
			host.Disconnect()
		}
		return nil
	}, func(error) { w.model.Say("Disconnected") })
}

// openRemote asks for a host, and then for a file there.
func (w *Workbench) openRemote() {
	w.askHost(w.recentHost(), nil, func(home string) { w.openFrom(home, "Open a trace or cfg", canOpen) })
}

// recentHost returns the host of the last remote file that was opened, or "".
func (w *Workbench) recentHost() string {
	for _, path := range w.model.Prefs.Recent {
		if host := remote.Host(path); host != "" {
			return host
		}
	}
	return ""
}

// askHost asks how to reach a host, perhaps after a problem, and connects.
func (w *Workbench) askHost(name string, problem error, then func(home string)) {
	host := kit.NewEntry("user@host, or a name in ~/.ssh/config")
	program := kit.NewEntry("prvlens")
	setup := kit.NewEntry("optional, such as module load prvlens")
	launch := kit.NewEntry("optional, such as srun -p debug -c 32")
	var d *kit.Dialog
	var recalled remote.Settings
	host.OnChanged = func(name string) {
		s, _ := engine.HostNamed(strings.TrimSpace(name)).Settings() // connecting reports a file that cannot be read
		untouched := program.Text == recalled.Program && setup.Text == recalled.Setup && launch.Text == recalled.Launch
		if untouched {
			program.Replace(s.Program)
			setup.Replace(s.Setup)
			launch.Replace(s.Launch)
			recalled = s
		}
	}
	confirm := func(install bool) {
		name := strings.TrimSpace(host.Text)
		s := remote.Settings{Program: strings.TrimSpace(program.Text), Setup: setup.Text, Launch: strings.TrimSpace(launch.Text)}
		s.Jobs = recalled.Jobs
		s.Archive = recalled.Archive
		if s.Launch != "" {
			s.Workers = recalled.Workers
		}
		if name == "" || remote.Host(name+":") != name {
			d.Report(fmt.Errorf("%q is no host; ports and options belong in ~/.ssh/config", name))
			return
		}
		if err := s.Check(); err != nil {
			d.Report(err)
			return
		}
		d.Close()
		engine.HostNamed(name).SetSettings(s)
		if install {
			w.install(name, problem, then)
		} else {
			w.connect(name, then)
		}
	}
	connect := func() { confirm(false) }
	form := kit.EntryRows(w.canvas, connect,
		kit.Row{Label: "Host", Entry: host},
		kit.Row{Label: "Program", Entry: program},
		kit.Row{Label: "Setup", Entry: setup},
		kit.Row{Label: "Launch", Entry: launch})
	answers := []kit.Answer{kit.Cancel, {Text: "Connect", Do: connect}}
	var explained error
	if problem != nil {
		text, canInstall := explain(problem)
		explained = errors.New(text)
		if canInstall {
			answers = slices.Insert(answers, 1, kit.Answer{Text: installLabel, Do: func() { confirm(true) }})
		}
	}
	d = kit.NewDialog(w.canvas, "Connect through ssh", form, fyne.NewSize(620, 0), answers...)
	d.Report(explained)
	host.Replace(name)
	host.OnChanged(name)
	w.canvas.Focus(host)
	host.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// install connects with a copy of prvlens, which is the cure for a problem. If the
// archive for the host's system is not at hand, it first asks for that.
func (w *Workbench) install(name string, problem error, then func(home string)) {
	installFrom := func(archive string) {
		if err := engine.HostNamed(name).RequestInstall(archive); err != nil {
			w.model.Report(err)
			return
		}
		w.connect(name, then)
	}
	e, ok := errors.AsType[*remote.Error](problem)
	if !ok || e.WantedArchive == "" {
		installFrom("")
		return
	}
	isArchive := func(file string) bool { return strings.HasSuffix(file, ".tar.gz") || strings.HasSuffix(file, ".tar") }
	isHere := func(path string) error {
		if remote.Host(path) != "" {
			return errors.New("the archive must be on this machine")
		}
		return exists(path)
	}
	w.showPicker(&filePicker{
		folder: workingFolder(), title: "Find " + e.WantedArchive, verb: "Copy", wanted: isArchive, accept: isHere, then: installFrom,
	}, "")
}

// connect logs in and opens the host's offline traces again. It calls then, if that is not nil, with the user's home there.
func (w *Workbench) connect(name string, then func(home string)) {
	var home engine.File
	w.startJob("Connecting to "+name, func(ctx context.Context, setTitle func(string)) (err error) {
		host := engine.HostNamed(name)
		if err := host.Connect(ctx, setTitle); err != nil {
			return err
		}
		home, err = engine.Stat(ctx, name+":")
		return err
	}, func(err error) {
		w.canvas = w.window.Canvas()
		if err != nil {
			w.endInput()
			w.askHost(name, err, then)
			return
		}
		w.model.Reconnect(name)
		if then != nil {
			then(name + ":" + home.Name)
		}
	})
}
