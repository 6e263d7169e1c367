package x11test

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/jezek/xgb/xproto"
)

// Drop drops a file on the window whose title matches a pattern, as a file manager does by the XDND protocol.
func (s *Server) Drop(t testing.TB, title string, file *url.URL) {
	t.Helper()
	found := strings.Fields(s.Run(t, "xdotool", "search", "--onlyvisible", "--name", title))
	id, err := strconv.Atoi(found[0])
	must(t, err)
	target := xproto.Window(id)
	source, err := xproto.NewWindowId(s.X)
	must(t, err)
	root := xproto.Setup(s.X).DefaultScreen(s.X).Root
	xproto.CreateWindow(s.X, 0, source, root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	xproto.SetSelectionOwner(s.X, source, s.atom(t, "XdndSelection"), xproto.TimeCurrentTime)

	send := func(kind string, values ...uint32) {
		data := [5]uint32{uint32(source)}
		copy(data[1:], values)
		e := xproto.ClientMessageEvent{Format: 32, Window: target, Type: s.atom(t, kind), Data: xproto.ClientMessageDataUnionData32New(data[:])}
		must(t, xproto.SendEventChecked(s.X, false, target, 0, string(e.Bytes())).Check())
	}
	const version = 5
	send("XdndEnter", version<<24, uint32(s.atom(t, "text/uri-list")))
	send("XdndDrop")
	s.answerSelection(t, file.String()+"\r\n")
}

// answerSelection gives a text to the next client that asks for a selection.
func (s *Server) answerSelection(t testing.TB, text string) {
	t.Helper()
	var request xproto.SelectionRequestEvent
	Await(t, "the window to ask for the file", func() (isAsked bool) {
		e, _ := s.X.PollForEvent()
		request, isAsked = e.(xproto.SelectionRequestEvent)
		return isAsked
	})
	xproto.ChangeProperty(s.X, xproto.PropModeReplace, request.Requestor, request.Property, request.Target, 8, uint32(len(text)), []byte(text))
	answer := xproto.SelectionNotifyEvent{Requestor: request.Requestor, Selection: request.Selection, Target: request.Target, Property: request.Property}
	must(t, xproto.SendEventChecked(s.X, false, request.Requestor, 0, string(answer.Bytes())).Check())
}

func (s *Server) atom(t testing.TB, name string) xproto.Atom {
	t.Helper()
	reply, err := xproto.InternAtom(s.X, false, uint16(len(name)), name).Reply()
	must(t, err)
	return reply.Atom
}
