// Package timeline turns bursts into pixels and text. [Draw] does it all in one
// call; a program that zooms takes the steps itself:
//
//	Survey   the values that occur, for the scale and the legend
//	Sample   one value for each pixel
//	Mark     message lines and event flags
//	Picture  paints those results, which are plain values, without the trace
//	Inspect  what is at one place
//	Find     the next place with a value or an event
//
// Sampling visits every burst in view, which for a large trace takes longer
// than a frame may take. So a window that is looked at is evaluated once,
// into a [Summary]: its rows as packed blocks of bursts, under a tree in which
// each node is a block like the others that shows four children with their
// short bursts run together. A draft frame descends only until that blurring is
// smaller than a pixel, so it costs by the pixel and not by the burst. The exact
// frame, from the leaves, follows when the pointer stops.
package timeline
