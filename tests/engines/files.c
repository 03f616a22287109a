// A plot of several files loads from memory.

#include <assert.h>
#include <string.h>

#include "petriplot.h"

static const char town[] = "<plot version='1'><episode name='fair' file='parts/fair.xml'/></plot>";
static const char fair[] = "<plot version='1'><variable name='stalls' max='9' initial='4'/></plot>";

int main(void) {
    PetriplotFile files[] = {{"story/town.xml", town, sizeof town - 1}, {"story\\parts\\fair.xml", fair, sizeof fair - 1}};
    PetriplotPlot *plot;
    PetriplotStory *story;
    int64_t stalls;

    assert(petriplot_load_files("story/town.xml", NULL, 2, NULL, &plot) == PETRIPLOT_STATUS_BAD_CALL);
    assert(petriplot_load_files("story/town.xml", files, 1, NULL, &plot) == PETRIPLOT_STATUS_BAD_PLOT);
    assert(strstr(petriplot_error(), "parts/fair.xml"));

    assert(!petriplot_load_files("story/town.xml", files, 2, NULL, &plot) && !petriplot_start(plot, 0, &story));
    assert(!petriplot_variable(story, "fair.stalls", &stalls) && stalls == 4);
    petriplot_free_story(story);
    petriplot_free_plot(plot);
    return 0;
}
