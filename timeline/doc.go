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
// into a [Summary], which also has its bursts at ever coarser resolutions. A draft
// frame reads the coarsest that is finer than a pixel, so it costs by the pixel and
// not by the burst. The exact frame follows when the pointer stops.
package timeline
