package delta

import "image"

// minVotes is the least number of lines that must agree on a shift.
const minVotes = 48

// findScroll looks for a part of area that has only moved, along one axis. It
// works on pixels, since the tables that matter most are rasters. A wrong
// answer costs bytes and no more: the tiles are compared afterwards.
func findScroll(was, now *image.RGBA, area image.Rectangle) (Scroll, bool) {
	if area.Dx() < 2*tileSize || area.Dy() < 2*tileSize {
		return Scroll{}, false
	}
	if to, by := findShift(plane{was.Pix, 4, was.Stride}, plane{now.Pix, 4, now.Stride}, area); by != 0 {
		return Scroll{to, image.Pt(0, by)}, true
	}
	if to, by := findShift(plane{was.Pix, was.Stride, 4}, plane{now.Pix, now.Stride, 4}, transpose(area)); by != 0 {
		return Scroll{transpose(to), image.Pt(by, 0)}, true
	}
	return Scroll{}, false
}

// A plane is a picture, or its transpose, by the bytes from a pixel to the next.
type plane struct {
	pix    []byte
	dx, dy int
}

// hash digests the line of a strip that starts at x, y. Every other pixel is enough.
func (p plane) hash(x, y int) (h uint64) {
	at := x*p.dx + y*p.dy
	for range tileSize / 2 {
		h = (h ^ uint64(pixel(p.pix[at:], 0))) * 0x9e3779b97f4a7c15
		at += 2 * p.dx
	}
	return h
}

// findShift cuts area in vertical strips, so that headers and scroll bars spoil
// only their own. Each changed line that occurred just once in its strip votes
// for the distance it has come.
func findShift(was, now plane, area image.Rectangle) (to image.Rectangle, by int) {
	type tally struct {
		votes  int
		bounds image.Rectangle
	}
	const repeated = -1
	tallies := make([]tally, 2*area.Dy())
	before := make([]uint64, area.Dy())
	place := make(map[uint64]int, area.Dy())
	for x := area.Min.X; x+tileSize <= area.Max.X; x += tileSize {
		clear(place)
		for i := range before {
			h := was.hash(x, area.Min.Y+i)
			before[i] = h
			if i > 0 && before[i-1] == h {
				continue // a bar is known by its first line
			}
			if _, seen := place[h]; seen {
				place[h] = repeated
			} else {
				place[h] = i
			}
		}
		var previous uint64
		for i := range before {
			y := area.Min.Y + i
			h := now.hash(x, y)
			if h != previous && h != before[i] {
				if from, ok := place[h]; ok && from != repeated {
					t := &tallies[area.Dy()+i-from]
					t.votes++
					t.bounds = t.bounds.Union(image.Rect(x, y, x+tileSize, y+1))
				}
			}
			previous = h
		}
	}
	most := minVotes - 1
	for i, t := range tallies {
		if t.votes > most {
			most, to, by = t.votes, t.bounds, i-area.Dy()
		}
	}
	if area.Max.X-to.Max.X < tileSize {
		to.Max.X = area.Max.X // too narrow to vote, so it follows its neighbour
	}
	return to, by
}

func transpose(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
}
