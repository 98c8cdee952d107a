from django.db import models
from wagtail.admin.panels import FieldPanel
from wagtail.models import Page
from wagtail.search import index
from wagtail.snippets.models import register_snippet


@register_snippet
class Author(index.Indexed, models.Model):
    name = models.CharField(max_length=100)

    search_fields = (index.SearchField("name"), index.AutocompleteField("name"))

    class Meta:
        ordering = ("name",)

    def __str__(self):
        return self.name


class SectionPage(Page):
    template = "news/page.html"


class ArticlePage(Page):
    summary = models.CharField(max_length=250, blank=True)
    author = models.ForeignKey(Author, null=True, blank=True, on_delete=models.SET_NULL)

    template = "news/page.html"
    content_panels = (*Page.content_panels, FieldPanel("summary"), FieldPanel("author"))
