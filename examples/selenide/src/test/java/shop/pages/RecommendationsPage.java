package shop.pages;

import static com.codeborne.selenide.Condition.text;
import static com.codeborne.selenide.Selenide.$$;

import com.codeborne.selenide.ElementsCollection;

public final class RecommendationsPage extends BasePage {
    private final ElementsCollection recommendations = $$("[data-testid=recommendation]");

    public void add(String product) {
        recommendations.findBy(text(product)).click();
    }
}
