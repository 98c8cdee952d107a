from playwright.sync_api import Page, expect

from pages.catalog_page import CatalogPage
from pages.recommendations_page import RecommendationsPage


def test_adds_a_mug(page: Page) -> None:
    catalog = CatalogPage(page)
    catalog.open()
    catalog.add_mug()
    expect(catalog.status).to_have_text("Mug added")


def test_adds_a_recommendation(page: Page) -> None:
    recommendations = RecommendationsPage(page)
    recommendations.open()
    recommendations.add_recommendation()
    expect(recommendations.status).to_have_text("Teapot added")
