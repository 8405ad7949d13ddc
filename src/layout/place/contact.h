/* Two measures of how poorly a site nestles among its neighbours. Each is a share of its outline,
 * out of AG_WHOLE_OUTLINE. */
#ifndef AG_LAYOUT_CONTACT_H
#define AG_LAYOUT_CONTACT_H

#include "layout/free_space/page.h"

enum { AG_WHOLE_OUTLINE = 1024 };

/* The share that borders on free space. `around` has at least the holes that touch the site. */
int ag_exposure(const ag_insets *around, ag_inset place);
/* The share that is near neither the page's edge nor one of the `large` blocks. Small blocks are
 * easily moved, so it is the gaps between the large ones that decide what can be fitted in. */
int ag_looseness(const ag_insets *large, ag_site site);

#endif
