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
	if to, by := findShift(upright(was), upright(now), area); by != 0 {
		return Scroll{To: to, By: image.Pt(0, by)}, true
	}
	if to, by := findShift(transposed(was), transposed(now), transpose(area)); by != 0 {
		return Scroll{To: transpose(to), By: image.Pt(by, 0)}, true
	}
	return Scroll{}, false
}

// A plane is a picture, or its transpose.
type plane struct {
	pix    []byte
	dx, dy int // the bytes from a pixel to the next, across and down
}

func upright(img *image.RGBA) plane    { return plane{pix: img.Pix, dx: 4, dy: img.Stride} }
func transposed(img *image.RGBA) plane { return plane{pix: img.Pix, dx: img.Stride, dy: 4} }

// hash digests the line of a strip that starts at x, y. Every other pixel is enough.
func (p plane) hash(x, y int) (h uint64) {
	const multiplier = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio, as in Fibonacci hashing
	at := x*p.dx + y*p.dy
	for range tileSize / 2 {
		h = (h ^ uint64(pixel(p.pix[at:], 0))) * multiplier
		at += 2 * p.dx
	}
	return h
}

// findShift cuts area in vertical strips, so that headers and scroll bars spoil
// only their own. Each changed line that occurred just once in its strip votes
// for the distance that it has moved.
func findShift(was, now plane, area image.Rectangle) (to image.Rectangle, by int) {
	type tally struct {
		votes  int
		bounds image.Rectangle
	}
	const repeated = -1
	tallies := make([]tally, 2*area.Dy())    // by the distance plus the area's height
	before := make([]uint64, area.Dy())      // the hash of each old line of the strip
	place := make(map[uint64]int, area.Dy()) // the old line that has a hash, or repeated
	for x := area.Min.X; x+tileSize <= area.Max.X; x += tileSize {
		clear(place)
		for i := range before {
			h := was.hash(x, area.Min.Y+i)
			before[i] = h
			if i > 0 && before[i-1] == h {
				continue // A bar is known by its first line.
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
	var best tally
	for i, t := range tallies {
		if t.votes >= minVotes && t.votes > best.votes {
			best = t
			by = i - area.Dy()
		}
	}
	to = best.bounds
	if area.Max.X-to.Max.X < tileSize {
		to.Max.X = area.Max.X // The last strip is too narrow to vote, so it follows its neighbour.
	}
	return to, by
}

func transpose(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
}
