package ink

import (
	"image"
	"math"
)

// Step returns the smallest of 1, 2, 5, 10, 20 and so on that reaches minimum.
func Step(minimum float64) int64 {
	const maxPower = 1e18 // The next would overflow.
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if float64(step) >= minimum || power >= maxPower {
				return step
			}
		}
	}
}

// RowLabels names the rows of a plot that lies to the right of the area. Where
// the names would overprint, it writes every second, fifth, tenth and so on.
func (p Pen) RowLabels(rows int, name func(row int) string) {
	area := p.Area
	room := p.Px(TextSize) // the height that a name needs
	if area.Dy() < room {
		return
	}
	step := int(Step(float64(room*rows) / float64(area.Dy())))
	if step > 1 {
		room = p.Px(TextSize + 2)
		step = int(Step(float64(room*rows) / float64(area.Dy())))
	}
	shorten := p.Shortener(rows, name, area.Dx()-p.Px(12))
	free := area.Min.Y // where the last name ended
	for row := 0; row < rows; row += step {
		middle := area.Min.Y + (2*row+1)*area.Dy()/(2*rows)
		// The edge pushes the first name down, and the next ones give way to it.
		y := max(free+room/2, min(middle, area.Max.Y-room/2))
		if y > area.Max.Y-room/2 {
			return
		}
		p.TextBefore(area.Max.X-p.Px(8), y+p.Px(1), p.Theme.Text, shorten(name(row)))
		free = y + room/2 - p.Px(2)
		if step > 1 {
			// A tick shows which row the name belongs to.
			p.Fill(image.Rect(area.Max.X-p.Px(4), middle, area.Max.X, middle+p.Px(1)), p.Theme.Faint)
		}
	}
}

// AxisHeight returns the height that [Pen.Axis] needs.
func (f *Font) AxisHeight() int { return f.LineHeight() + f.Px(7) }

// A Tick is a mark on an axis. One without a label is minor.
type Tick struct {
	X     int
	Label string
}

// Axis paints ticks, from left to right, for a plot that lies right below the
// area. It leaves out the labels that would overprint.
func (p Pen) Axis(ticks []Tick) {
	area := p.Area
	p.Fill(image.Rect(area.Min.X, area.Max.Y-p.Px(1), area.Max.X, area.Max.Y), p.Theme.Faint)
	free := area.Min.X // where the next label may begin
	for _, t := range ticks {
		x := min(t.X, area.Max.X-p.Px(1))
		length := p.Px(3)
		if t.Label != "" {
			width := p.Width(t.Label)
			if left := max(area.Min.X, min(x-width/2, area.Max.X-width)); left >= free {
				free = p.Text(left, area.Min.Y+p.LineHeight()/2+p.Px(1), p.Theme.Text, t.Label) + p.Px(6)
			}
			length = p.Px(6)
		}
		p.Fill(image.Rect(x, area.Max.Y-length, x+p.Px(1), area.Max.Y), p.Theme.Faint)
	}
}

// Heading writes a title at the left of the area and, as far as it fits, a
// caption at its right.
func (p Pen) Heading(title, caption string) {
	end := p.Text(p.Area.Min.X, p.Middle(), p.Theme.Text, p.Fit(title, p.Area.Dx()))
	p.TextBefore(p.Area.Max.X, p.Middle(), p.Theme.Faint, p.Fit(caption, p.Area.Max.X-end-p.Px(16)))
}

// RoundValues returns round values from low to high, at most about limit of them.
func RoundValues(low, high float64, logarithmic bool, limit int) (values []float64) {
	if !(low < high) || limit < 1 || math.IsInf(high-low, 0) {
		return nil
	}
	if decades := math.Log10(high / low); logarithmic && low > 0 && decades >= 1 {
		factors := []float64{1}
		if 3*decades <= float64(limit) {
			factors = []float64{1, 2, 5}
		}
		for exponent := int(math.Floor(math.Log10(low))); math.Pow10(exponent) <= high; exponent++ {
			for _, factor := range factors {
				if value := factor * math.Pow10(exponent); low <= value && value <= high {
					values = append(values, value)
				}
			}
		}
		return values
	}
	minStep := (high - low) / float64(limit)
	power := math.Pow10(int(math.Floor(math.Log10(minStep))))
	step := float64(Step(minStep/power)) * power
	for i := range limit + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high {
			values = append(values, value)
		}
	}
	return values
}
