package delta

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"
)

// A link is an Encoder, and a server that obeys it.
type link struct {
	*Encoder
	frame, server *image.RGBA
}

func newLink(width, height int) *link {
	r := image.Rect(0, 0, width, height)
	l := &link{Encoder: NewEncoder(4), frame: image.NewRGBA(r), server: image.NewRGBA(r)}
	black := color.RGBA{A: 255}
	l.Resize(r.Size(), black)
	fill(l.frame, r, black)
	fill(l.server, r, black)
	return l
}

// send checks that the server ends up with the frame, and returns the cost in bytes.
func (l *link) send(t *testing.T, damage image.Rectangle) (cost int) {
	t.Helper()
	u := l.Encode(l.frame, []image.Rectangle{damage})
	server := l.server.SubImage(u.Bounds).(*image.RGBA)
	draw.Draw(server, u.Scroll.To, l.server, u.Scroll.To.Min.Sub(u.Scroll.By), draw.Src)
	for _, f := range u.Fills {
		cost += colourCost + rectCost*len(f.Rects)
		for _, r := range f.Rects {
			fill(server, image.Rect(0, 0, int(r.Width), int(r.Height)).Add(image.Pt(int(r.X), int(r.Y))), f.Colour)
		}
		if len(f.Points) > 0 {
			cost += listCost + pointCost*len(f.Points)
		}
		for _, p := range f.Points {
			server.SetRGBA(int(p.X), int(p.Y), f.Colour)
		}
	}
	for _, img := range u.Images {
		cost += imageCost + len(img.Pix)
		draw.Draw(server, img.Rect, img, img.Rect.Min, draw.Src)
	}
	for i, v := range l.frame.Pix {
		if d := int(v) - int(l.server.Pix[i]); d != 0 && (!l.Thrifty || max(d, -d) > Tolerance) {
			t.Fatalf("the server's pixel %d is off by %d", i/4, d)
		}
	}
	return cost
}

func fill(img *image.RGBA, r image.Rectangle, c color.RGBA) {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
}

func noise(img *image.RGBA, r image.Rectangle, random *rand.Rand) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			img.SetRGBA(x, y, color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), 0, 255})
		}
	}
}

// fringes scatters lone greys, as text does.
func fringes(img *image.RGBA, r image.Rectangle, random *rand.Rand) {
	for range r.Dx() * r.Dy() / 8 {
		v := uint8(random.Uint32())
		img.SetRGBA(r.Min.X+random.IntN(r.Dx()), r.Min.Y+random.IntN(r.Dy()), color.RGBA{v, v, v, 255})
	}
}

func TestServerFollowsAnyChange(t *testing.T) {
	l := newLink(333, 301)
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 300 {
		l.Thrifty = step >= 150
		r := image.Rect(random.IntN(334), random.IntN(302), random.IntN(334), random.IntN(302))
		switch random.IntN(5) {
		case 0:
			noise(l.frame, r, random)
		case 1:
			fill(l.frame, r, color.RGBA{R: uint8(random.IntN(4)), A: 255})
		case 2:
			draw.Draw(l.frame, r, l.frame, r.Min.Add(image.Pt(0, random.IntN(41)-20)), draw.Src)
		case 3:
			draw.Draw(l.frame, r, l.frame, r.Min.Add(image.Pt(random.IntN(41)-20, 0)), draw.Src)
		case 4:
			fringes(l.frame, r, random)
		}
		l.send(t, r)
	}
}

func TestCost(t *testing.T) {
	l := newLink(640, 480)
	random := rand.New(rand.NewPCG(3, 4))
	all := l.frame.Rect
	raw := len(l.frame.Pix)
	expect := func(what string, maxCost int) {
		t.Helper()
		if cost := l.send(t, all); cost > maxCost {
			t.Errorf("%s: %d bytes; want at most %d", what, cost, maxCost)
		}
	}

	for y := 0; y < all.Dy(); y += 12 {
		for x := 0; x < all.Dx(); x += 20 {
			fill(l.frame, image.Rect(x, y, x+20, y+11), color.RGBA{G: uint8(1 + random.IntN(8)), A: 255})
		}
	}
	expect("bars", raw/50)
	expect("no change", 0)
	noise(l.frame, all, random)
	expect("noise", raw+raw/100)

	for _, by := range []image.Point{{0, 25}, {0, -25}, {25, 0}, {-25, 0}} {
		body := image.Rect(64, 64, 640, 480) // the headers stay
		old := image.NewRGBA(body)
		draw.Draw(old, body, l.frame, body.Min, draw.Src)
		noise(l.frame, body, random)
		moved := body.Add(by).Intersect(body)
		draw.Draw(l.frame, moved, old, moved.Min.Sub(by), draw.Src)
		expect("scroll by "+by.String(), raw/10)
	}
}

func TestOldTextIsWipedAtOnce(t *testing.T) {
	l := newLink(200, 20)
	fringes(l.frame, l.frame.Rect, rand.New(rand.NewPCG(5, 6)))
	l.send(t, l.frame.Rect)
	fill(l.frame, l.frame.Rect, color.RGBA{A: 255})
	if cost := l.send(t, l.frame.Rect); cost > 500*pointCost/5 {
		t.Errorf("wiping 500 points took %d bytes", cost)
	}
}

func TestThriftSparesFlatAreas(t *testing.T) {
	cost := func(thrifty bool) int {
		l := newLink(200, 40)
		l.Thrifty = thrifty
		grey := color.RGBA{101, 101, 101, 255}
		cursor := image.Rect(50, 20, 51, 40)
		fill(l.frame, image.Rect(0, 20, 200, 40), grey)
		fill(l.frame, cursor, color.RGBA{R: 255, A: 255})
		l.send(t, l.frame.Rect)

		fringes(l.frame, image.Rect(0, 0, 200, 19), rand.New(rand.NewPCG(7, 8)))
		fill(l.frame, cursor, grey)
		cost := l.send(t, l.frame.Rect)
		if got := l.server.RGBAAt(50, 30); got != grey {
			t.Errorf("the cursor left %v on %v", got, grey)
		}
		return cost
	}
	if exact, thrifty := cost(false), cost(true); 2*thrifty > exact {
		t.Errorf("%d bytes when thrifty, and %d when exact; want half", thrifty, exact)
	}
}
