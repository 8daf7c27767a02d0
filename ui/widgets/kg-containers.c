#include "widgets/kg-containers.h"

void
kg_box_clear (GtkBox *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL)
    gtk_box_remove (box, child);
}

void
kg_list_box_clear (GtkListBox *list)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
}

/* GTK 4.8 mismeasures a wrapping label whose text is narrower than its ellipsis. */
void
kg_row_stop_wrapping (gpointer row)
{
  for (GtkWidget *child = gtk_widget_get_first_child (row); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (GTK_IS_LABEL (child) && gtk_label_get_lines (GTK_LABEL (child)) == 1)
      gtk_label_set_wrap (GTK_LABEL (child), FALSE);
    else
      kg_row_stop_wrapping (child);
}
